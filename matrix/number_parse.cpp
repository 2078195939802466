#include "matrix/number_parse.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <charconv>
#include <cstdlib>
#include <utility>

#include "matrix/number_format.hpp"

namespace systolic {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// A number's sign, and the rest in the spelling that C libraries read.
struct Spelling {
  bool negative = false;
  std::string_view magnitude;
};

Spelling split_sign(std::string_view text) {
  Spelling number{false, text};
  if (text.empty() || is_digit(text.front())) return number;
  for (const std::string_view sign : {"-", "+", "\u2212", "\u2013"}) {
    if (!text.starts_with(sign)) continue;
    number = {sign != "+", text.substr(sign.size())};
    break;
  }
  if (number.magnitude.empty() || is_digit(number.magnitude.front())) return number;
  if (number.magnitude.front() == '-') return {};
  if (number.magnitude == "\u221E") number.magnitude = "inf";
  const std::string word = normalize_name(text);
  if (word == "true") number.magnitude = "1";
  if (word == "false") number.magnitude = "0";
  return number;
}

template <class T>
bool consumes(std::string_view text, T& value) {
  const char* const end = text.data() + text.size();
  if constexpr (std::is_integral_v<T>) {
    const auto result = std::from_chars(text.data(), end, value);
    return result.ec == std::errc() && result.ptr == end;
  } else {
    const auto result = fast_float::from_chars(text.data(), end, value);
    return result.ec != std::errc::invalid_argument && result.ptr == end;
  }
}

bool spells_infinity(const Spelling& number) {
  return number.magnitude.starts_with('i') || number.magnitude.starts_with('I');
}

/// Empty also for a finite number beyond the range of `T`.
template <class T>
std::optional<T> parse_float(const Spelling& number) {
  T value = 0;
  if (!consumes(number.magnitude, value)) return std::nullopt;
  if (std::isinf(value) && !spells_infinity(number)) return std::nullopt;
  return number.negative ? -value : value;
}

/// The doubles on either side of a decimal number; the same one twice if it is exact.
std::pair<double, double> bracket(const Spelling& number) {
  const std::string text = (number.negative ? "-" : "") + std::string(number.magnitude);
  static const locale_t c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const int mode = std::fegetround();
  std::fesetround(FE_DOWNWARD);
  const double below = strtod_l(text.c_str(), nullptr, c_locale);
  std::fesetround(FE_UPWARD);
  const double above = strtod_l(text.c_str(), nullptr, c_locale);
  std::fesetround(mode);
  return {below, above};
}

/// Rounding to double and then to 16 bits goes wrong when the double lands on a tie. Of the two
/// doubles around the number, the one with an odd last bit is never a tie.
double round_to_odd(const Spelling& number, double nearest) {
  constexpr Word kBelowAnyHalfTie = (Word{1} << 40U) - 1;
  if ((to_word(nearest) & kBelowAnyHalfTie) != 0 || !std::isfinite(nearest)) return nearest;
  const auto [below, above] = bracket(number);
  return (to_word(below) & 1U) != 0 ? below : above;
}

/// Reads `1e3` or `12.0` digit by digit, since a double would round large ones and lose tiny
/// fractions. The text must be a finite decimal number.
std::optional<std::uint64_t> parse_exact_whole(std::string_view text) {
  const std::size_t exponent_at = std::min(text.find_first_of("eE"), text.size());
  std::string digits(text.substr(0, exponent_at));
  Index point = std::ssize(digits);
  if (const std::size_t at = digits.find('.'); at != std::string::npos) {
    point = static_cast<Index>(at);
    digits.erase(at, 1);
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.empty()) return 0;
  if (exponent_at < text.size()) {
    const Spelling exponent = split_sign(text.substr(exponent_at + 1));
    std::int16_t shift = 0;
    if (!consumes(exponent.magnitude, shift)) return std::nullopt;
    point += exponent.negative ? -shift : shift;
  }
  if (point < std::ssize(digits)) return std::nullopt;
  digits.resize(point, '0');
  std::uint64_t value = 0;
  return consumes(digits, value) ? std::optional(value) : std::nullopt;
}

std::optional<Word> parse_integer(const Spelling& number, const ValueRules& rules) {
  std::uint64_t size = 0;
  if (!consumes(number.magnitude, size)) {
    const auto real = parse_float<double>(number);
    if (!real) return std::nullopt;
    if (!std::isfinite(*real)) return convert_number(*real, rules);
    const auto whole = parse_exact_whole(number.magnitude);
    if (!whole) return std::nullopt;
    size = *whole;
  }
  const std::uint64_t largest = (Word{1} << 63U) - (number.negative ? 0 : 1);
  if (size > largest) return std::nullopt;
  return convert_number(static_cast<std::int64_t>(number.negative ? 0 - size : size), rules);
}

template <class T>
std::optional<Word> word_of(std::optional<T> value) {
  return value ? std::optional(to_word(*value)) : std::nullopt;
}

}  // namespace

NumberKind classify_number(std::string_view text) {
  const Spelling number = split_sign(text);
  if (number.magnitude.empty()) return NumberKind::kNotANumber;
  if (std::ranges::all_of(number.magnitude, is_digit)) return NumberKind::kWhole;
  double value = 0;
  if (!consumes(number.magnitude, value)) return NumberKind::kNotANumber;
  return spells_infinity(number) ? NumberKind::kInfinity : NumberKind::kReal;
}

std::optional<Word> parse_number(std::string_view text, const ValueRules& rules) {
  const DType dtype = rules.encoding.dtype;

  const Spelling number = split_sign(text);
  if (number.magnitude.empty()) return std::nullopt;
  if (dtype == DType::kFloat64) return word_of(parse_float<double>(number));
  if (dtype == DType::kFloat32) return word_of(parse_float<float>(number));
  if (is_float(dtype) || (dtype == DType::kBool && rules.nonzero_is_true)) {
    const auto real = parse_float<double>(number);
    if (!real) return std::nullopt;
    return convert_number(is_float(dtype) ? round_to_odd(number, *real) : *real, rules);
  }
  return parse_integer(number, rules);
}

std::optional<Word> convert_number(std::int64_t value, const ValueRules& rules) {
  return visit_dtype(rules.encoding.dtype, [&]<class T>(T) -> std::optional<Word> {
    if constexpr (kIsInteger<T>) {
      if (!std::in_range<T>(value)) return std::nullopt;
      return to_word(static_cast<T>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      return to_word(static_cast<T>(value));
    } else {
      return convert_number(static_cast<double>(value), rules);
    }
  });
}

std::optional<Word> convert_number(double value, const ValueRules& rules) {
  return visit_dtype(rules.encoding.dtype, [&]<class T>(T) -> std::optional<Word> {
    if constexpr (kIsBool<T>) {
      if (value != 0 && value != 1 && !rules.nonzero_is_true) return std::nullopt;
      return value != 0 ? 1 : 0;
    } else if constexpr (kIsInteger<T>) {
      using Limits = std::numeric_limits<T>;
      if (std::isinf(value) && rules.encoding.integer_infinities) {
        return to_word(value > 0 ? Limits::max() : Limits::min());
      }
      const auto lowest = static_cast<double>(Limits::min());
      if (value != std::trunc(value) || value < lowest || value >= -lowest) return std::nullopt;
      return to_word(static_cast<T>(value));
    } else if constexpr (kIsHalf<T>) {
      const T rounded = T::nearest(value);
      if (std::isinf(static_cast<float>(rounded)) && !std::isinf(value)) return std::nullopt;
      return to_word(rounded);
    } else {
      const auto rounded = static_cast<T>(value);
      if (std::isinf(rounded) && !std::isinf(value)) return std::nullopt;
      return to_word(rounded);
    }
  });
}

std::optional<Word> convert_number(Word word, Encoding from, const ValueRules& rules) {
  const double real = to_double(word, from);
  const bool needs_all_digits = from.dtype == DType::kInt64 && std::isfinite(real);
  return needs_all_digits ? convert_number(from_word<std::int64_t>(word), rules)
                          : convert_number(real, rules);
}

std::string explain_refusal(std::string_view text, const ValueRules& rules) {
  if (classify_number(text) == NumberKind::kNotANumber) {
    return fmt::format("{} is not a number; write one like 12, -0.5, 1e3, inf or nan", quote(text));
  }
  if (!parse_float<double>(split_sign(text))) {
    return fmt::format("{} is beyond every element type; write inf if that is meant", quote(text));
  }
  const DType dtype = rules.encoding.dtype;
  const std::string range = visit_dtype(dtype, []<class T>(T) -> std::string {
    if constexpr (kIsInteger<T>) {
      return fmt::format(" (whole numbers from {} to {})", std::numeric_limits<T>::min(),
                         std::numeric_limits<T>::max());
    } else {
      return kIsBool<T> ? " (0 or 1)" : "";
    }
  });
  return fmt::format("{} does not fit {}{}; choose a type that holds it, such as ‹dtype=float64›",
                     quote(text), kDTypeNames[dtype], range);
}

std::optional<Index> parse_count(std::string_view text) {
  Index count = 0;
  if (text.starts_with('-') || !consumes(text, count)) return std::nullopt;
  return count;
}

}  // namespace systolic
