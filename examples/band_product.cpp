// The product of two band matrices on Kung and Leiserson's hexagonal array, whose size depends on
// the bands' widths alone. Each diagonal of A moves east along a row, each of B south-west along a
// column, and sums north-west. A[i][k] meets B[k][j] on tick i + j + k + kStart.

#include <algorithm>
#include <array>
#include <iostream>
#include <systolic/open_array.hpp>
#include <vector>

using namespace systolic;

constexpr Index kSize = 8;
using Square = std::array<std::array<Index, kSize>, kSize>;

/// How many diagonals lie below the main one, and above it.
struct Band {
  Index below = 0;
  Index above = 0;

  Index width() const { return below + above + 1; }
};
constexpr Band kBandA{2, 1};
constexpr Band kBandB{1, 3};
constexpr Index kStart = std::max(kBandA.above, kBandB.below) + 1;

struct InnerProduct {
  In<Index> a_in, b_in, c_in;
  Out<Index> a_out, b_out, c_out;

  Fields fields() {
    return {{"a_in", a_in},   {"b_in", b_in},   {"c_in", c_in},
            {"a_out", a_out}, {"b_out", b_out}, {"c_out", c_out}};
  }

  void step() {
    a_out = a_in;
    b_out = b_in;
    if (a_in && b_in) {
      c_out = c_in.value_or(0) + *a_in * *b_in;
    } else {
      c_out = c_in;
    }
  }
};

Square multiply_on_array(const Square& a, const Square& b) {
  using Pe = InnerProduct;
  OpenArray<Pe> array(Space::hexagonal(kBandA.width(), kBandB.width()));
  array.connect(&Pe::a_out, kEast, &Pe::a_in);
  array.connect(&Pe::b_out, kSouthWest, &Pe::b_in);
  array.connect(&Pe::c_out, kNorthWest, &Pe::c_in);
  array.leave_empty(&Pe::c_in);
  array.discard(&Pe::a_out);
  array.discard(&Pe::b_out);
  array.collect(&Pe::c_out);

  // For each k, a PE works on one i and one j.
  const auto i_of = [](Position at, Index k) { return k + at.row - kBandA.above; };
  const auto j_of = [](Position at, Index k) { return k + at.col - kBandB.below; };
  const auto tick_of = [&](Position at, Index k) { return i_of(at, k) + j_of(at, k) + k + kStart; };
  const auto inside = [](Index index) { return index >= 0 && index < kSize; };
  for (Index k = 0; k < kSize; ++k) {
    for (const Position at : array.space().edge(kWest)) {
      if (inside(i_of(at, k))) array.feed(&Pe::a_in, at, {a[i_of(at, k)][k]}, {tick_of(at, k)});
    }
    for (const Position at : array.space().edge(kNorthEast)) {
      if (inside(j_of(at, k))) array.feed(&Pe::b_in, at, {b[k][j_of(at, k)]}, {tick_of(at, k)});
    }
  }

  array.run();
  Square c{};
  for (const Position at : array.space().edge(kNorthWest)) {
    for (const auto [tick, sum] : array.outputs(&Pe::c_out, at)) {
      const Index k = (tick - tick_of(at, 0)) / 3;
      c.at(i_of(at, k)).at(j_of(at, k)) = sum;
    }
  }
  return c;
}

Square multiply_directly(const Square& a, const Square& b) {
  Square c{};
  for (Index i = 0; i < kSize; ++i) {
    for (Index j = 0; j < kSize; ++j) {
      for (Index k = 0; k < kSize; ++k) c[i][j] += a[i][k] * b[k][j];
    }
  }
  return c;
}

Square band_matrix(Band band) {
  Square matrix{};
  for (Index row = 0; row < kSize; ++row) {
    for (Index col = 0; col < kSize; ++col) {
      if (row - col <= band.below && col - row <= band.above)
        matrix[row][col] = (3 * row + 5 * col) % 11 - 4;
    }
  }
  return matrix;
}

int main() try {
  const Square a = band_matrix(kBandA);
  const Square b = band_matrix(kBandB);

  const Square c = multiply_on_array(a, b);
  for (const auto& row : c) {
    for (const Index value : row) std::cout << value << '\t';
    std::cout << '\n';
  }
  return c == multiply_directly(a, b) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
