#pragma once

// The inner loops, compiled for each SIMD target and chosen at run time.

#include <cstdint>

#include "pe/semiring.hpp"

namespace systolic::fast {

/// A tile of C is this many rows by `Tile::cols` columns, all held in vector registers.
inline constexpr Index kTileRows = 6;
/// The widest row of a tile: two 512-bit vectors.
inline constexpr Index kMaxTileBytes = 128;
/// The most products that a tile adds to each sum at a time, and the row stride of packed A.
inline constexpr Index kTileDepth = 256;

/// Under integer min_plus and max_plus, tiles use plain addition. That is exact when finite
/// operands are at most `kModestOperand` in size and infinite ones are packed as `kPackedInfinity`.
template <class T>
inline constexpr T kModestOperand = ops::kHighest<T> / 8;
template <class T>
inline constexpr T kPackedInfinity = ops::kHighest<T> / 2;

template <class T>
struct Tile {
  /// c[r][j] takes a[r][s]·b[s][j] for s below `depth`. Null if the pair has no tuned kernel.
  void (*run)(const T* a, const T* b, Index depth, T* c, Index c_stride) = nullptr;
  Index cols = 0;
};

/// One operator over arrays, which serves any pair with code for each operator only.
template <class T>
struct Passes {
  void (*multiply)(const T* a, const T* b, T* products, Index count, T undefined) = nullptr;
  void (*add)(T* sums, const T* products, Index count) = nullptr;
};

// `T` is the semiring's accumulator type.
template <class T>
Passes<T> find_passes(const Semiring& semiring);
/// Integer tiles wrap, and those whose MUL is min or max expect no NaN in A.
template <class T>
Tile<T> find_tile(OperatorPair operators);
/// For 32 booleans a word: `a` is all ones or all zeros. `add` is `kOr` or `kXor`.
Tile<std::uint32_t> find_bit_tile(Operator add);

}  // namespace systolic::fast
