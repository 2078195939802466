#include "base/csv_text.hpp"

#include <algorithm>
#include <bit>

namespace systolic {
namespace {

/// Earlier guards are passed over, so that adding one can be undone.
bool looks_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@", first) == first;
}

bool is_utf8(std::string_view text) {
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) return false;
    const int length = std::countl_one(lead);
    unsigned code = lead & (0x7FU >> length);
    for (int more = 1; more < length; ++more, ++at) {
      if (at == text.size() || (text[at] & 0xC0) != 0x80) return false;
      code = code << 6U | (text[at] & 0x3FU);
    }
    const bool overlong = length > 2 && code < (length == 3 ? 0x800U : 0x10000U);
    if (overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return false;
  }
  return true;
}

std::string from_latin1(std::string_view text) {
  std::string converted;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0x80) converted += static_cast<char>(0xC0U | byte >> 6U);
    converted += byte >= 0x80 ? static_cast<char>(byte & 0xBFU) : letter;
  }
  return converted;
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
  text = printable(is_utf8(text) ? text : from_latin1(text));
  if (text.starts_with('\'') && looks_like_formula(text)) text.erase(0, 1);
  return text;
}

}  // namespace systolic
