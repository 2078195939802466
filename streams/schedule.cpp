#include "streams/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/real.hpp"

namespace systolic {
namespace {

// Leaves room for the sums of ticks and skews that the formulas make.
constexpr double kLargestCount = 0x1p62;

void check_countable(double count, Shape shape) {
  if (count <= kLargestCount && std::max({shape.m, shape.k, shape.n}) < Index{1} << 60) return;
  throw InputError(fmt::format("a {}x{}x{} product is too large to count in 64 bits; split it",
                               shape.m, shape.k, shape.n));
}

}  // namespace

Schedule::Schedule(Shape shape, const Hardware& hardware, const Tiling& tiling)
    : shape_(shape),
      mode_{hardware.dataflow, hardware.readout},
      overlap_(hardware.overlap),
      extent_(mapped({shape.m, shape.k, shape.n})),
      array_(hardware.array.value_or(
          ArraySize{std::max<Index>(extent_.row, 1), std::max<Index>(extent_.col, 1)})) {
  if (std::min({shape.m, shape.k, shape.n}) < 0) throw InputError("m, k and n cannot be negative");
  Hardware{array_, hardware.dataflow, hardware.readout}.validate();
  stream_length_ = extent_.step;
  if (shape.empty()) return;
  check_countable(real(shape.m) * real(shape.k) * real(shape.n), shape);

  order_ = FoldOrder(shape, array_, mode_.dataflow, tiling.fitted(shape, mode_.dataflow));
  const ArrayDimensions dimensions = array_dimensions(mode_.dataflow);
  stream_length_ = order_.cut(dimensions.step).size;
  row_folds_ = order_.cut(dimensions.row).folds;
  folds_ = order_.count();
  const FoldTiming timing(stream_length_, array_, mode_, overlap_);
  span_ = timing.span;
  period_ = timing.period;
  check_countable(real(folds_) * real(period_), shape);
  total_ticks_ = (folds_ - 1) * period_ + span_;
}

Term Schedule::term(Mapped at) const {
  if (mode_.dataflow == Dataflow::kWeightStationary) return {at.step, at.row, at.col};
  if (mode_.dataflow == Dataflow::kInputStationary) return {at.col, at.row, at.step};
  return {at.row, at.step, at.col};
}

Mapped Schedule::mapped(Term term) const {
  if (mode_.dataflow == Dataflow::kWeightStationary) return {term.s, term.j, term.i};
  if (mode_.dataflow == Dataflow::kInputStationary) return {term.s, term.i, term.j};
  return {term.i, term.j, term.s};
}

Fold Schedule::fold(Index index) const {
  if (order_.is_one_tile()) {
    const Index first_row = index % row_folds_ * array_.rows;
    const Index first_col = index / row_folds_ * array_.cols;
    return {first_row,
            first_col,
            std::min(array_.rows, extent_.row - first_row),
            std::min(array_.cols, extent_.col - first_col),
            0,
            extent_.step};
  }
  const ByDimension<Index> place = order_.place_of(index);
  const auto along = [&](Dimension dimension) {
    return order_.cut(dimension).positions({place[dimension], place[dimension] + 1});
  };
  const auto [row, col, step] = array_dimensions(mode_.dataflow);
  const auto [rows, cols, steps] = std::array{along(row), along(col), along(step)};
  return {rows.begin, cols.begin, rows.size(), cols.size(), steps.begin, steps.size()};
}

std::optional<Slot> Schedule::load_slot(Index tick, Index row, Index col) const {
  const Index elapsed = tick - 1 - load_delay(col) - row;
  if (elapsed < 0) return std::nullopt;
  // The bottom row's operand is sent first, so that a column's all arrive together.
  const Slot slot{elapsed / period_, array_.rows - 1 - elapsed % period_};
  return slot.fold < folds_ && slot.step >= row ? std::optional(slot) : std::nullopt;
}

std::optional<Slot> Schedule::finished_result(Index tick, Index row, Index col) const {
  if (!mode_.shifts_results()) return std::nullopt;
  const auto waited = latest_slot(tick - stream_length_, row + col);
  return waited && waited->step <= row ? waited : std::nullopt;
}

Index Schedule::folds_started(Index tick) const {
  return std::min(folds_, ceil_div(tick, period_));
}

Index Schedule::folds_finished(Index tick) const {
  return tick < span_ ? 0 : std::min(folds_, (tick - span_) / period_ + 1);
}

Phase Schedule::phase(Index tick) const {
  const Phase waiting = mode_.holds_operand() ? Phase::kLoad : Phase::kDrain;
  if (tick == 0) return mode_.holds_operand() ? Phase::kLoad : Phase::kCompute;
  const auto entering = latest_slot(tick, 0);
  if (!entering) return waiting;
  const bool hides_skew = overlap_ && entering->fold + 1 < folds_;
  const Index computing = stream_length_ + (hides_skew ? 0 : array_.rows + array_.cols - 1);
  return entering->step < computing ? Phase::kCompute : waiting;
}

Index Schedule::tick_of(Term term) const {
  const ByDimension<Index> at{{term.i, term.s, term.j}};
  ByDimension<Index> place;
  Index skew = 0;
  for (const Dimension dimension : kDimensions) {
    place[dimension] = order_.cut(dimension).fold_at(at[dimension]);
    skew += order_.cut(dimension).lane_at(at[dimension]);
  }
  return order_.index_of(place) * period_ + lead() + skew + 2;
}

Index Schedule::terms_done(Element output, Index tick) const {
  if (folds_ == 0) return 0;
  // A sum's products come in ascending s.
  Range unknown{0, shape_.k};
  while (unknown.size() > 0) {
    const Index middle = unknown.begin + unknown.size() / 2;
    unknown = tick_of({output.row, middle, output.col}) <= tick ? Range{middle + 1, unknown.end}
                                                                : Range{unknown.begin, middle};
  }
  return unknown.begin;
}

}  // namespace systolic
