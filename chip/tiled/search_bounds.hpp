#pragma once

#include "chip/tiled/tile_sizes.hpp"

namespace systolic {

/// The objective, then what decides between equals. Less is better.
using Rank = std::pair<double, double>;

/// The tilings with one loop order and a range of sizes along each dimension.
struct TilingBox {
  std::array<Dimension, 3> order{};
  ByDimension<const SizeRange*> sizes;
};

/// What no tiling of a box can beat. The tighter, the quicker the search; none changes its result.
class SearchBounds {
 public:
  /// All must outlive this.
  SearchBounds(const TileSetting& setting, const Chip& chip, const Schedule& untiled);

  /// Infinite if none fits the chip.
  Rank of(const TilingBox& box) const;
  /// The rank of a run. `box` holds just its tiling.
  Rank rank(const TilingBox& box, double ticks, const DramCounts& traffic) const;

 private:
  struct Passage;
  Passage passage(const TilingBox& box, MatrixRole matrix) const;
  double ticks(const TilingBox& box, const ByMatrix<Passage>& passages) const;
  SramCounts sram_counts(const TilingBox& box) const;

  const TileSetting& setting_;
  const Chip& chip_;
  const Schedule& untiled_;
  Objective objective_;
  double byte_ticks_;
  double latency_;
};

}  // namespace systolic
