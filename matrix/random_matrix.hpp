#pragma once

#include <cstdint>

#include "matrix/matrix.hpp"

namespace systolic {

/// Integers from -9 to 9, floats in [-1, 1], or fair booleans. A seed gives the same bits on
/// every machine; different `stream`s of one seed are independent.
Matrix random_matrix(DType dtype, Index rows, Index cols, std::uint64_t seed,
                     std::uint32_t stream = 0);

}  // namespace systolic
