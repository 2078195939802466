#include "matrix/number_format.hpp"

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

#include <array>

namespace systolic {
namespace {

template <class T>
void append_plain(std::string& text, T value) {
  std::array<char, 32> digits{};
  text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

/// The double with the fewest digits that still rounds to `value`.
template <class HalfType>
double shortest_stand_in(HalfType value) {
  const double exact = static_cast<float>(value);
  for (int digits = 1; digits <= 5 && std::isfinite(exact); ++digits) {
    const std::string text = fmt::format("{:.{}g}", exact, digits);
    double rounded = 0;
    fast_float::from_chars(text.data(), text.data() + text.size(), rounded);
    if (HalfType::nearest(rounded).bits == value.bits) return rounded;
  }
  return exact;
}

}  // namespace

void append_number(std::string& text, Word word, Encoding encoding) {
  visit_dtype(encoding.dtype, [&]<class T>(T) {
    const T value = canonical(from_word<T>(word));
    if constexpr (kIsHalf<T>) {
      append_plain(text, shortest_stand_in(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      append_plain(text, value);
    } else if (const double real = to_double(word, encoding); std::isinf(real)) {
      append_plain(text, real);
    } else {
      append_plain(text, std::int64_t{value});
    }
  });
}

std::string format_number(Word word, Encoding encoding) {
  std::string text;
  append_number(text, word, encoding);
  return text;
}

double to_double(Word word, Encoding encoding) {
  return visit_dtype(encoding.dtype, [&]<class T>(T) -> double {
    const T value = from_word<T>(word);
    if constexpr (kIsInteger<T>) {
      constexpr double kInfinity = std::numeric_limits<double>::infinity();
      if (encoding.integer_infinities && value == std::numeric_limits<T>::max()) return kInfinity;
      if (encoding.integer_infinities && value == std::numeric_limits<T>::min()) return -kInfinity;
    }
    if constexpr (kIsHalf<T>) {
      return static_cast<float>(value);
    } else {
      return static_cast<double>(value);
    }
  });
}

}  // namespace systolic
