#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "base/index.hpp"
#include "base/names.hpp"
#include "matrix/half.hpp"

namespace systolic {

/// The bits of one value of any element type, zero-extended: what a register holds.
using Word = std::uint64_t;

/// How `bool` elements are stored: a byte that is 0 or 1.
using Bool = std::uint8_t;

enum class DType : std::uint8_t {
  kBool,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kFloat16,
  kBFloat16,
  kFloat32,
  kFloat64
};

inline constexpr EnumNames<DType, 9> kDTypeNames{
    "dtype",
    {"bool", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"}};

/// Calls `visitor` with a value of the C++ type that stores `dtype`.
template <class Visitor>
decltype(auto) visit_dtype(DType dtype, const Visitor& visitor) {
  // clang-format off
  switch (dtype) {
    case DType::kBool: return visitor(Bool{});
    case DType::kInt8: return visitor(std::int8_t{});
    case DType::kInt16: return visitor(std::int16_t{});
    case DType::kInt32: return visitor(std::int32_t{});
    case DType::kInt64: return visitor(std::int64_t{});
    case DType::kFloat16: return visitor(Float16{});
    case DType::kBFloat16: return visitor(BFloat16{});
    case DType::kFloat32: return visitor(float{});
    case DType::kFloat64: break;
  }
  // clang-format on
  return visitor(double{});
}

template <class T>
inline constexpr bool kIsBool = std::is_same_v<T, Bool>;
template <class T>
inline constexpr bool kIsInteger = std::is_integral_v<T> && !kIsBool<T>;
template <class T>
inline constexpr bool kIsHalf = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// The type in which products of `T` are made and summed.
template <class T>
using Accumulator =
    std::conditional_t<kIsHalf<T>, float,
                       std::conditional_t<kIsInteger<T> && sizeof(T) < 4, std::int32_t, T>>;

constexpr bool is_float(DType dtype) { return dtype >= DType::kFloat16; }
constexpr bool is_integer(DType dtype) { return dtype != DType::kBool && !is_float(dtype); }

Index byte_size(DType dtype);
/// The width of a register that holds `dtype`: 1 for `bool`.
int bit_width(DType dtype);
DType accumulator_dtype(DType dtype);
/// The type that holds both, by NumPy's rules.
DType promote(DType left, DType right);

/// Every NaN as the one positive quiet NaN, so that engines and machines agree on the bits.
template <class T>
T canonical(T value) {
  if constexpr (kIsHalf<T>) {
    return std::isnan(static_cast<float>(value)) ? T::nearest(std::nan("")) : value;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
  } else {
    return value;
  }
}

template <class T>
using BitsOf = std::conditional_t<
    sizeof(T) == 1, std::uint8_t,
    std::conditional_t<sizeof(T) == 2, std::uint16_t,
                       std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

template <class T>
Word to_word(T value) {
  return std::bit_cast<BitsOf<T>>(canonical(value));
}

template <class T>
T from_word(Word word) {
  return std::bit_cast<T>(static_cast<BitsOf<T>>(word));
}

/// How words are read as numbers.
struct Encoding {
  DType dtype = DType::kInt64;
  /// The extreme values of an integer type stand for plus and minus infinity.
  bool integer_infinities = false;
};

}  // namespace systolic
