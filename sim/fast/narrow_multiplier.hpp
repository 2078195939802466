#pragma once

#include "sim/fast/multiplier.hpp"

namespace systolic::fast {

/// Whole numbers are `int64` by default, but most are small. This computes such a problem in
/// twice as many 32-bit lanes. Null unless no product or sum can leave 32 bits and it pays; under
/// min_plus and max_plus, a few entries may be of any size.
std::unique_ptr<Multiplier> make_narrow_multiplier(const Problem& problem, void* sums);

}  // namespace systolic::fast
