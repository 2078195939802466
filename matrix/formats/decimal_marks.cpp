#include "matrix/formats/decimal_marks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/names.hpp"

namespace systolic {
namespace {

/// Whether `mark` splits the digits before any decimal mark into thousands, as in 12,345,678.
bool groups_thousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  text = text.substr(0, text.find(mark == ',' ? '.' : ','));
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_digit = text[at] >= '0' && text[at] <= '9';
    if ((text.size() - at) % 4 == 0 ? text[at] != mark : !is_digit) return false;
  }
  return true;
}

}  // namespace

std::string with_decimal_point(std::string_view text, char separator,
                               std::optional<bool> decimal_comma, bool saw_decimal_comma) {
  std::string plain(text);
  const bool has_comma = text.find(',') != std::string_view::npos;
  const bool comma_is_decimal = decimal_comma.value_or(has_comma || saw_decimal_comma);
  const char thousands = comma_is_decimal ? '.' : ',';
  const bool has_thousands = text.find(thousands) != std::string_view::npos;
  if (!decimal_comma && (has_thousands || (separator != ';' && groups_thousands(text, ',')))) {
    throw InputError(
        fmt::format("in {} a mark may stand for decimals or for thousands; say "
                    "‹decimal=comma› or ‹decimal=point›",
                    quote(text)));
  }
  if (has_thousands && !groups_thousands(text, thousands)) {
    throw InputError(fmt::format("{} is not a number under ‹decimal={}›", quote(text),
                                 comma_is_decimal ? "comma" : "point"));
  }
  std::erase(plain, thousands);
  std::ranges::replace(plain, ',', '.');
  return plain;
}

bool point_may_group(std::string_view text, char separator, std::optional<bool> decimal_comma) {
  return separator == ';' && !decimal_comma && groups_thousands(text, '.');
}

}  // namespace systolic
