#pragma once

#include "matrix/matrix.hpp"
#include "streams/convolution.hpp"

namespace systolic {

/// The convolution by its definition, in ordinary arithmetic: no unrolling, and nothing of the PE.
/// `input` has a row a pixel and a column a channel, and `filters` a column a filter. Sums run in
/// the array's order, so the bits are the array's.
Matrix convolve_directly(const Convolution& convolution, const Matrix& input,
                         const Matrix& filters);

}  // namespace systolic
