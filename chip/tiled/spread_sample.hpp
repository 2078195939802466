#pragma once

#include <cmath>
#include <numbers>

#include "base/real.hpp"

namespace systolic {

/// The `index`th of up to `samples` picks among `count` things: each of them if there are no more,
/// or else steps of the golden ratio, which fall in with no loop's period.
inline Index spread_sample(Index index, Index samples, Index count) {
  if (count <= samples) return index;
  return static_cast<Index>(std::fmod((real(index) + 0.5) * std::numbers::phi, 1) * real(count));
}

}  // namespace systolic
