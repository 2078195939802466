// Within a fold, the product (i, s, j) is made on tick i + s + j plus a constant, whatever the
// dataflow. So a stretch of ticks is a slab between two diagonal planes through the fold's block.

#include "sim/fast/wavefront.hpp"

namespace systolic::fast {
namespace {

// Below this, halving a block costs more than stepping through it.
constexpr Index kSmallestSide = 32;

Block block_of(const Schedule& schedule, const Fold& fold) {
  const Term first = schedule.term(fold, 0, 0, 0);
  const Term end = schedule.term(fold, fold.rows, fold.cols, fold.steps);
  return {{first.i, end.i}, {first.s, end.s}, {first.j, end.j}};
}

void step_through(const Block& block, Range planes, ProductSink& sink) {
  for (Index plane = planes.begin; plane < planes.end; ++plane) {
    const Range rows = block.i.within(
        {plane - (block.s.end - 1) - (block.j.end - 1), plane - block.s.begin - block.j.begin + 1});
    for (Index i = rows.begin; i < rows.end; ++i) {
      const Range cols =
          block.j.within({plane - i - block.s.end + 1, plane - i - block.s.begin + 1});
      sink.on_diagonal({i, plane - i - cols.begin, cols});
    }
  }
}

/// The products of `block` whose i + s + j lies in `planes`.
void cut_slab(const Block& block, Range planes, ProductSink& sink) {
  const Range all{block.i.begin + block.s.begin + block.j.begin,
                  block.i.end + block.s.end + block.j.end - 2};
  planes = planes.within(all);
  if (planes.size() == 0) return;
  if (planes == all) return sink.on_block(block);

  Range Block::*longest = &Block::s;
  for (const auto side : {&Block::i, &Block::j}) {
    if ((block.*side).size() > (block.*longest).size()) longest = side;
  }
  if (std::min((block.*longest).size(), planes.size()) <= kSmallestSide) {
    return step_through(block, planes, sink);
  }
  Block low = block;
  Block high = block;
  (low.*longest).end = (high.*longest).begin = (block.*longest).begin + (block.*longest).size() / 2;
  cut_slab(low, planes, sink);
  cut_slab(high, planes, sink);
}

void cut_folds(const Schedule& schedule, Range folds, Range ticks, ProductSink& sink) {
  for (Index index = folds.begin; index < folds.end; ++index) {
    const Fold fold = schedule.fold(index);
    const Index first_product_tick = index * schedule.period() + schedule.lead() + 2;
    const Index shift = fold.first_row + fold.first_col + fold.first_step - first_product_tick;
    cut_slab(block_of(schedule, fold), {ticks.begin + shift, ticks.end + shift}, sink);
  }
}

void merge_folds(const FoldOrder& order, Range folds, ProductSink& sink) {
  order.for_each_box(folds, [&](const FoldBox& box) {
    const auto along = [&](Dimension side) { return order.cut(side).positions(box[side]); };
    sink.on_block({along(Dimension::kM), along(Dimension::kK), along(Dimension::kN)});
  });
}

}  // namespace

void for_each_product(const Schedule& schedule, Index from, Index to, ProductSink& sink) {
  const Range ticks{from + 1, to + 1};
  const Index first_whole = schedule.folds_started(from);
  const Range whole{first_whole, std::max(first_whole, schedule.folds_finished(to))};
  cut_folds(schedule, {schedule.folds_finished(from), whole.begin}, ticks, sink);
  merge_folds(schedule.order(), whole, sink);
  cut_folds(schedule, {whole.end, schedule.folds_started(to)}, ticks, sink);
}

}  // namespace systolic::fast
