#include "base/text_encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <cstdint>

#include "base/error.hpp"

namespace systolic {

std::optional<std::string> recode(std::string bytes, const char* from, const char* to) {
  std::string result(2 * bytes.size() + 2, '\0');  // The most that UTF-8 or UTF-16 can grow to.
  char* in = bytes.data();
  char* out = result.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = result.size();
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw RunError(fmt::format("this system's iconv cannot convert {} to {}", from, to));
  }
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) return std::nullopt;
  result.resize(result.size() - out_left);
  return result;
}

}  // namespace systolic
