#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace systolic {

/// A 16-bit float, for storage only: arithmetic happens in `float`, which holds it exactly.
template <int ExponentBits>
struct Half {
  static constexpr int kFractionBits = 15 - ExponentBits;
  static constexpr int kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr std::uint32_t kSign = 0x8000;
  static constexpr std::uint32_t kInfinity = ((1U << ExponentBits) - 1) << kFractionBits;

  std::uint16_t bits = 0;

  /// Rounds to nearest, ties to even.
  static Half nearest(double value) {
    if (std::isnan(value)) return from_bits(kInfinity | (1U << (kFractionBits - 1)));
    const std::uint32_t sign = std::signbit(value) ? kSign : 0;
    const double size = std::fabs(value);
    if (size >= std::ldexp(1.0, kBias + 1)) return from_bits(sign | kInfinity);
    const int exponent = size < std::ldexp(1.0, 1 - kBias) ? 1 - kBias : std::ilogb(size);
    const auto steps =
        static_cast<std::uint32_t>(std::nearbyint(std::ldexp(size, kFractionBits - exponent)));
    // `steps` includes the hidden bit, so a carry out of the fraction lands in the exponent.
    const auto below = static_cast<std::uint32_t>(exponent + kBias - 1) << kFractionBits;
    return from_bits(sign | (below + steps));
  }

  explicit operator float() const {
    constexpr auto kRebias = std::bit_cast<float>(std::uint32_t{254 - kBias} << 23U);
    const std::uint32_t sign = (bits & kSign) << 16U;
    const std::uint32_t size = bits & ~kSign;
    const std::uint32_t moved = size << (23 - kFractionBits);
    if (size >= kInfinity) return std::bit_cast<float>(sign | 0x7F800000U | moved);
    return std::bit_cast<float>(sign | moved) * kRebias;
  }

 private:
  static Half from_bits(std::uint32_t bits) { return {static_cast<std::uint16_t>(bits)}; }
};

using Float16 = Half<5>;
using BFloat16 = Half<8>;

}  // namespace systolic
