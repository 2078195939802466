#pragma once

#include "sim/fast/multiplier.hpp"

namespace systolic::fast {

/// or_and or xor_and on `bool`, with rows of B and C packed 32 to a word.
std::unique_ptr<Multiplier> make_bit_multiplier(const Problem& problem, void* sums, Operator add);

}  // namespace systolic::fast
