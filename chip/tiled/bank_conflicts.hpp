#pragma once

#include "chip/tiled/tile_loops.hpp"

namespace systolic {

/// What a stage loses to operands of one tick that share a bank. For a convolution's windows, whose
/// edge vectors jump at the ends of lines and skip padding, it is the mean of a sample.
Index conflict_ticks(const TileLoops& loops, const TileIndex& at);

}  // namespace systolic
