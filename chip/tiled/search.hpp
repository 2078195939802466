#pragma once

#include "chip/tiled/search_bounds.hpp"

namespace systolic {

/// The tiling of the least rank under the chip's objective, if any fits and ranks no worse than
/// `limit`. It is the exact best over all loop orders and `TileSizes`, by branch and bound.
std::optional<Tiling> search_tilings(const Chip& chip, const ProductWork& work, Rank limit);

}  // namespace systolic
