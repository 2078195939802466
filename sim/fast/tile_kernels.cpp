// A tile is 6 rows by 2 vectors: 12 sums, 2 vectors of B, 1 of A and a product fill the 16
// registers of AVX2.

#include <array>
#include <tuple>

#include "sim/fast/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sim/fast/tile_kernels.cpp"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace systolic::fast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using enum Operator;

/// As `ops::Min` and `ops::Max`, given that `x` is no NaN.
template <Operator Op, class V>
HWY_INLINE V pick(V x, V y) {
  // x86 gives the second argument on a tie or a NaN; other targets have other rules.
  if constexpr (HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128) {
    return Op == kMin ? hn::Min(y, x) : hn::Max(y, x);
  } else {
    return hn::IfThenElse(Op == kMin ? hn::Lt(y, x) : hn::Lt(x, y), y, x);
  }
}

/// The logical operators work on all bits at once.
template <Operator Op, class V>
HWY_INLINE V apply(V x, V y) {
  if constexpr (Op == kPlus) return hn::Add(x, y);
  if constexpr (Op == kTimes) return hn::Mul(x, y);
  if constexpr (Op == kMin || Op == kMax) return pick<Op>(x, y);
  if constexpr (Op == kOr) return hn::Or(x, y);
  if constexpr (Op == kAnd) return hn::And(x, y);
  if constexpr (Op == kXor) return hn::Xor(x, y);
  if constexpr (Op == kSqDiff) return hn::Mul(hn::Sub(x, y), hn::Sub(x, y));
}

/// Puts sums back in the form that the PE keeps them in.
template <Operator Add, Operator Mul, class D, class V>
HWY_INLINE V settle(D d, V sums) {
  using T = hn::TFromD<D>;
  if constexpr (std::is_floating_point_v<T> && Add == kPlus) {
    return hn::IfThenElse(hn::IsNaN(sums), hn::Set(d, std::numeric_limits<T>::quiet_NaN()), sums);
  } else if constexpr (std::is_integral_v<T> && Add == kMin && Mul == kPlus) {
    const auto infinite = hn::Lt(hn::Set(d, 2 * kModestOperand<T>), sums);
    return hn::IfThenElse(infinite, hn::Set(d, ops::kHighest<T>), sums);
  } else if constexpr (std::is_integral_v<T> && Add == kMax && Mul == kPlus) {
    const auto infinite = hn::Lt(sums, hn::Set(d, -2 * kModestOperand<T>));
    return hn::IfThenElse(infinite, hn::Set(d, ops::kLowest<T>), sums);
  } else {
    return sums;
  }
}

template <Operator Add, Operator Mul, class T>
void run_tile(const T* HWY_RESTRICT a, const T* HWY_RESTRICT b, Index depth, T* HWY_RESTRICT c,
              Index c_stride) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  std::array<hn::Vec<decltype(d)>, kTileRows> left;
  std::array<hn::Vec<decltype(d)>, kTileRows> right;
#pragma GCC unroll 6
  for (Index row = 0; row < kTileRows; ++row) {
    left[row] = hn::LoadU(d, c + row * c_stride);
    right[row] = hn::LoadU(d, c + row * c_stride + lanes);
  }
  for (Index s = 0; s < depth; ++s, b += 2 * lanes) {
    const auto b_left = hn::Load(d, b);
    const auto b_right = hn::Load(d, b + lanes);
#pragma GCC unroll 6
    for (Index row = 0; row < kTileRows; ++row) {
      const auto a_all = hn::Set(d, a[row * kTileDepth + s]);
      left[row] = apply<Add>(left[row], apply<Mul>(a_all, b_left));
      right[row] = apply<Add>(right[row], apply<Mul>(a_all, b_right));
    }
  }
#pragma GCC unroll 6
  for (Index row = 0; row < kTileRows; ++row) {
    hn::StoreU(settle<Add, Mul>(d, left[row]), d, c + row * c_stride);
    hn::StoreU(settle<Add, Mul>(d, right[row]), d, c + row * c_stride + lanes);
  }
}

template <Operator Add, Operator Mul, class T>
void offer(OperatorPair operators, Tile<T>& tile) {
  if (operators != OperatorPair{Add, Mul}) return;
  tile = {run_tile<Add, Mul, T>, 2 * static_cast<Index>(hn::Lanes(hn::ScalableTag<T>()))};
}

template <class T>
void choose_tile(OperatorPair operators, Tile<T>& tile) {
  offer<kPlus, kTimes>(operators, tile);
  offer<kPlus, kSqDiff>(operators, tile);
  offer<kMin, kPlus>(operators, tile);
  offer<kMax, kPlus>(operators, tile);
  offer<kMin, kTimes>(operators, tile);
  offer<kMax, kTimes>(operators, tile);
  offer<kMin, kMax>(operators, tile);
  offer<kMax, kMin>(operators, tile);
}

using Tiles = std::tuple<Tile<std::int32_t>, Tile<std::int64_t>, Tile<float>, Tile<double>,
                         Tile<std::uint32_t>>;

// Highway dispatches plain functions only, so this one answers for every type.
Tiles choose_tiles(OperatorPair operators) {
  Tiles tiles;
  auto& [int32, int64, float32, float64, bits] = tiles;
  choose_tile(operators, int32);
  choose_tile(operators, int64);
  choose_tile(operators, float32);
  choose_tile(operators, float64);
  offer<kOr, kAnd>(operators, bits);
  offer<kXor, kAnd>(operators, bits);
  return tiles;
}

}  // namespace systolic::fast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace systolic::fast {

HWY_EXPORT(choose_tiles);

template <class T>
Tile<T> find_tile(OperatorPair operators) {
  return std::get<Tile<T>>(HWY_DYNAMIC_DISPATCH(choose_tiles)(operators));
}

template Tile<std::int32_t> find_tile(OperatorPair);
template Tile<std::int64_t> find_tile(OperatorPair);
template Tile<float> find_tile(OperatorPair);
template Tile<double> find_tile(OperatorPair);

Tile<std::uint32_t> find_bit_tile(Operator add) {
  return find_tile<std::uint32_t>({add, Operator::kAnd});
}

}  // namespace systolic::fast
#endif
