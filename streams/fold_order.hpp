// The order of a run's folds: tile by tile, and within a tile with row folds as the inner loop.
#pragma once

#include <functional>

#include "streams/tiling.hpp"

namespace systolic {

/// One dimension cut into tiles, and each tile into folds. The last of either may be smaller.
struct DimensionCut {
  DimensionCut() = default;
  DimensionCut(Index whole, Index tile_size, Index fold_size);

  Range tile(Index index) const { return {index * size, std::min((index + 1) * size, extent)}; }
  Index last_size() const { return extent - (tiles - 1) * size; }
  Index last_folds() const { return folds - (tiles - 1) * folds_per_tile; }

  /// What a run of folds covers.
  Range positions(Range fold_range) const {
    return {start(fold_range.begin), start(fold_range.end)};
  }
  Index fold_at(Index position) const {
    return position / size * folds_per_tile + position % size / side;
  }
  /// How far into its fold a position lies.
  Index lane_at(Index position) const { return position % size % side; }

  Index extent = 0;
  Index size = 1;
  Index side = 1;
  Index tiles = 1;
  Index folds_per_tile = 1;
  Index folds = 0;

 private:
  Index start(Index fold) const {
    if (fold >= folds) return extent;
    return tiles == 1 ? fold * side : fold / folds_per_tile * size + fold % folds_per_tile * side;
  }
};

/// A range of folds along each dimension.
using FoldBox = ByDimension<Range>;

class FoldOrder {
 public:
  FoldOrder() = default;
  /// The tiling must be fitted. Under `os` a fold streams all of k, however memory cuts it.
  FoldOrder(Shape shape, ArraySize array, Dataflow dataflow, const Tiling& tiling);

  const DimensionCut& cut(Dimension dimension) const { return cuts_[dimension]; }
  Index count() const { return count_; }
  bool is_one_tile() const { return tile_loops_ == 0; }

  /// Which fold along each dimension the run's `index`th is, and the reverse.
  ByDimension<Index> place_of(Index index) const;
  Index index_of(const ByDimension<Index>& place) const;

  /// Covers consecutive folds with a few boxes, in the order in which they run.
  void for_each_box(Range folds, const std::function<void(const FoldBox&)>& visit) const;

 private:
  struct Loop {
    Dimension dimension = Dimension::kM;
    Index stride = 1;  // Folds along the dimension in one iteration.
  };

  FoldBox whole() const;
  static Index folds_per_iteration(const FoldBox& box, Loop loop);
  static FoldBox narrowed(FoldBox box, Loop loop, Range iterations);
  void cover(const FoldBox& box, std::size_t level, Range folds,
             const std::function<void(const FoldBox&)>& visit) const;

  ByDimension<DimensionCut> cuts_;
  std::array<Loop, 5> loops_;  // Over tiles, then a tile's column folds, then its row folds.
  std::size_t tile_loops_ = 0;
  Index count_ = 0;
};

}  // namespace systolic
