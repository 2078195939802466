#include "streams/fold_order.hpp"

namespace systolic {
namespace {

Index volume(const FoldBox& box) {
  return box.values[0].size() * box.values[1].size() * box.values[2].size();
}

}  // namespace

DimensionCut::DimensionCut(Index whole, Index tile_size, Index fold_size)
    : extent(whole),
      size(tile_size),
      side(fold_size),
      tiles(std::max<Index>(ceil_div(whole, size), 1)),
      folds_per_tile(ceil_div(size, side)),
      folds((tiles - 1) * folds_per_tile + ceil_div(last_size(), side)) {}

FoldOrder::FoldOrder(Shape shape, ArraySize array, Dataflow dataflow, const Tiling& tiling) {
  const auto [row, col, step] = array_dimensions(dataflow);
  const ByDimension<Index> sides = sides_of(shape);
  const Index stream =
      dataflow == Dataflow::kOutputStationary ? std::max<Index>(shape.k, 1) : tiling.tile[step];
  cuts_[row] = {sides[row], tiling.tile[row], array.rows};
  cuts_[col] = {sides[col], tiling.tile[col], array.cols};
  cuts_[step] = {sides[step], stream, stream};
  for (const Dimension dimension : tiling.order) {
    if (cuts_[dimension].tiles == 1) continue;
    loops_.at(tile_loops_++) = {dimension, cuts_[dimension].folds_per_tile};
  }
  loops_.at(tile_loops_) = {col, 1};
  loops_.at(tile_loops_ + 1) = {row, 1};
  count_ = shape.empty() ? 0 : volume(whole());
}

FoldBox FoldOrder::whole() const {
  return {{{{0, cuts_.values[0].folds}, {0, cuts_.values[1].folds}, {0, cuts_.values[2].folds}}}};
}

Index FoldOrder::folds_per_iteration(const FoldBox& box, Loop loop) {
  return volume(narrowed(box, loop, {0, 1}));
}

FoldBox FoldOrder::narrowed(FoldBox box, Loop loop, Range iterations) {
  Range& range = box[loop.dimension];
  range = range.within(
      {range.begin + iterations.begin * loop.stride, range.begin + iterations.end * loop.stride});
  return box;
}

ByDimension<Index> FoldOrder::place_of(Index index) const {
  FoldBox box = whole();
  for (std::size_t level = 0; level < tile_loops_; ++level) {
    const Index each = folds_per_iteration(box, loops_[level]);
    box = narrowed(box, loops_[level], {index / each, index / each + 1});
    index %= each;
  }
  ByDimension<Index> place{{box.values[0].begin, box.values[1].begin, box.values[2].begin}};
  const Dimension row = loops_[tile_loops_ + 1].dimension;
  const Index height = box[row].size();
  place[loops_[tile_loops_].dimension] += index / height;
  place[row] += index % height;
  return place;
}

Index FoldOrder::index_of(const ByDimension<Index>& place) const {
  FoldBox box = whole();
  Index index = 0;
  for (std::size_t level = 0; level < tile_loops_ + 2; ++level) {
    const Loop loop = loops_[level];
    const Index iteration = (place[loop.dimension] - box[loop.dimension].begin) / loop.stride;
    index += iteration * folds_per_iteration(box, loop);
    box = narrowed(box, loop, {iteration, iteration + 1});
  }
  return index;
}

void FoldOrder::for_each_box(Range folds, const std::function<void(const FoldBox&)>& visit) const {
  cover(whole(), 0, folds, visit);
}

/// `folds` counts from the box's first.
void FoldOrder::cover(const FoldBox& box, std::size_t level, Range folds,
                      const std::function<void(const FoldBox&)>& visit) const {
  const Loop loop = loops_.at(level);
  const Index each = folds_per_iteration(box, loop);
  while (folds.size() > 0) {
    const Index first = folds.begin / each;
    const Index end = folds.end == volume(box) ? ceil_div(folds.end, each) : folds.end / each;
    if (folds.begin % each == 0 && end > first) {
      visit(narrowed(box, loop, {first, end}));
      folds.begin = end * each;
    } else {
      cover(narrowed(box, loop, {first, first + 1}), level + 1,
            {folds.begin - first * each, std::min(folds.end - first * each, each)}, visit);
      folds.begin = (first + 1) * each;
    }
  }
}

}  // namespace systolic
