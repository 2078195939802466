#pragma once

#include "sim/engine.hpp"
#include "sim/fast/block.hpp"

namespace systolic::fast {

/// Takes time in proportion to the block's operands, not its products.
MacCounts count_macs(const Problem& problem, const Block& block);
MacCounts count_macs(const Problem& problem, const Diagonal& diagonal);

}  // namespace systolic::fast
