#pragma once

// Operands that try every bit of a datapath, which `random_matrix`'s small ones do not.

#include <random>
#include <vector>

#include "matrix/dtype.hpp"

namespace systolic {

/// Zero, ones, the type's limits and their neighbours, alternating bits, and the powers of two at
/// which sums and products begin to overflow. Floats have their infinities too.
std::vector<Word> corner_words(DType dtype);

/// Any bits, any bits of a random width and either sign, or a corner, about equally often.
Word full_range_word(DType dtype, std::mt19937_64& random);

}  // namespace systolic
