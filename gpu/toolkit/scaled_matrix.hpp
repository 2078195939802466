#pragma once

#include <vector>

#include "matrix/matrix.hpp"

namespace systolic::gpu {

/// A square matrix with its rows, then its columns, scaled by powers of two so that the largest
/// entry of each is near 1. Closeness to singular then does not depend on their units.
struct ScaledMatrix {
  /// Throws an InputError if `matrix` is not square or not finite.
  explicit ScaledMatrix(const Matrix& matrix);

  /// The power of two that takes an entry of the scaled matrix's inverse to the original's.
  int inverse_shift(Element at) const { return col_shifts[at.row] + row_shifts[at.col]; }

  Index n = 0;
  std::vector<double> values;  ///< Row-major.
  std::vector<int> row_shifts;
  std::vector<int> col_shifts;
};

}  // namespace systolic::gpu
