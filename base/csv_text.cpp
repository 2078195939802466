#include "base/csv_text.hpp"

#include <algorithm>

#include "base/text_encoding.hpp"

namespace systolic {
namespace {

/// Earlier guards are passed over, so that adding one can be undone.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@", first) == first;
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return std::string(trim(text));
}

}  // namespace

std::string csv_text(std::string_view text) {
  std::string plain = printable(std::string(text));
  if (looks_like_formula(plain)) plain.insert(0, 1, '\'');
  if (plain.find_first_of(",;\"#") == std::string::npos) return plain;
  std::string quoted = "\"";
  for (const char letter : plain) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string text_of_cell(const Cell& cell) {
  std::string text;
  for (std::size_t at = 0; at < cell.text.size(); ++at) {
    text += cell.text[at];
    if (cell.quoted && cell.text.substr(at).starts_with("\"\"")) ++at;
  }
  // Version 1 of the layer list allows Latin-1.
  text = printable(recode(text, "UTF-8", "UTF-16") ? text : *recode(text, "LATIN1"));
  if (text.starts_with('\'') && looks_like_formula(text)) text.erase(0, 1);
  return text;
}

}  // namespace systolic
