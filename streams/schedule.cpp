#include "streams/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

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

Schedule::Schedule(Shape shape, const Hardware& hardware)
    : shape_(shape),
      mode_{hardware.dataflow, hardware.readout},
      overlap_(hardware.overlap),
      extent_(mapped({shape.m, shape.k, shape.n})),
      array_(hardware.array.value_or(
          ArraySize{std::max<Index>(extent_.row, 1), std::max<Index>(extent_.col, 1)})) {
  if (std::min({shape.m, shape.k, shape.n}) < 0) throw InputError("m, k and n cannot be negative");
  Hardware{array_, hardware.dataflow, hardware.readout}.validate();
  if (shape.empty()) return;
  const auto real = [](Index value) { return static_cast<double>(value); };
  check_countable(real(shape.m) * real(shape.k) * real(shape.n), shape);

  row_folds_ = ceil_div(extent_.row, array_.rows);
  folds_ = row_folds_ * ceil_div(extent_.col, array_.cols);
  // Loading a column, like shifting it out, takes a tick a row.
  const Index column_ticks = mode_.holds_operand() || mode_.shifts_results() ? array_.rows : 0;
  span_ = extent_.step + array_.rows + array_.cols - 1 + column_ticks;
  period_ = overlap_ ? std::max(extent_.step, column_ticks) : span_;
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
  const Index first_row = index % row_folds_ * array_.rows;
  const Index first_col = index / row_folds_ * array_.cols;
  return {first_row, first_col, std::min(array_.rows, extent_.row - first_row),
          std::min(array_.cols, extent_.col - first_col)};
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
  const auto waited = latest_slot(tick - extent_.step, row + col);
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
  const Index computing = extent_.step + (hides_skew ? 0 : array_.rows + array_.cols - 1);
  return entering->step < computing ? Phase::kCompute : waiting;
}

Index Schedule::tick_of(Term term) const {
  const Mapped at = mapped(term);
  const Index fold = at.col / array_.cols * row_folds_ + at.row / array_.rows;
  return fold * period_ + lead() + at.row % array_.rows + at.col % array_.cols + at.step + 2;
}

Index Schedule::terms_done(Element output, Index tick) const {
  if (folds_ == 0) return 0;
  const Index elapsed = tick + 1 - tick_of({output.row, 0, output.col});
  if (elapsed <= 0) return 0;
  if (!mode_.holds_operand()) return std::min(elapsed, shape_.k);
  return std::min(elapsed / period_ * array_.rows + std::min(elapsed % period_, array_.rows),
                  shape_.k);
}

}  // namespace systolic
