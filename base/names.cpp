#include "base/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"

namespace systolic {

std::string normalize_name(std::string_view name) {
  std::string normal(name);
  for (char& letter : normal) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
    if (letter == '-' || letter == '.') letter = '_';
  }
  return normal;
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  std::string quoted = "'";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continues_a_character = (byte & 0xC0U) == 0x80U;
    if (quoted.size() > kLongest + (continues_a_character ? 3 : 0)) return quoted + "...'";
    if (byte < ' ' || byte == 0x7F) {
      quoted += fmt::format("\\x{:02x}", byte);
    } else {
      quoted += letter;
    }
  }
  return quoted + "'";
}

std::size_t find_name(std::string_view kind, std::string_view name,
                      std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, normalize_name(name), normalize_name);
  if (found == names.end()) {
    throw InputError(
        fmt::format("unknown {} {}; choose from {}", kind, quote(name), fmt::join(names, ", ")));
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace systolic
