#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "base/real.hpp"

namespace systolic {

/// The `index`th of up to `samples` picks from a box with these sides, as a row-major position. If
/// the box has no more points, each is picked. Otherwise each side is stepped through by an
/// irrational share of its own, which falls in with no period.
inline Index spread_sample(Index index, Index samples, const std::array<Index, 3>& sides) {
  if (sides[0] * sides[1] * sides[2] <= samples) return index;
  constexpr std::array kSteps{std::numbers::phi, std::numbers::sqrt2, std::numbers::sqrt3};
  Index position = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double share = std::fmod((real(index) + 0.5) * kSteps.at(axis), 1);
    position = position * sides.at(axis) + static_cast<Index>(share * real(sides.at(axis)));
  }
  return position;
}

}  // namespace systolic
