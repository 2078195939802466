#pragma once

#include <optional>

#include "matrix/matrix.hpp"
#include "streams/fold_order.hpp"
#include "streams/hardware.hpp"

namespace systolic {

enum class Phase : std::uint8_t { kLoad, kCompute, kDrain };
inline constexpr EnumNames<Phase, 3> kPhaseNames{"phase", {"load", "compute", "drain"}};

/// A product as the array sees it: a position along the array's rows, one along its columns,
/// and one in the stream. The dataflow says which of them is m, k and n.
struct Mapped {
  Index row = 0;
  Index col = 0;
  Index step = 0;
};

/// The product A[i][s]·B[s][j].
struct Term {
  Index i = 0;
  Index s = 0;
  Index j = 0;
};

/// A place in the stream: a fold and a step within it.
struct Slot {
  Index fold = 0;
  Index step = 0;
};

/// The part of the problem that one fold puts on the array.
struct Fold {
  Index first_row = 0;
  Index first_col = 0;
  Index rows = 0;  ///< Array rows that carry data; the rest are padding.
  Index cols = 0;
  Index first_step = 0;
  Index steps = 0;  ///< Steps of the stream that carry data; the rest are padding.
};

/// The ticks of a fold that streams `length` steps.
struct FoldTiming {
  FoldTiming(Index length, ArraySize array, PeMode mode, bool overlap) {
    // Loading a column, like shifting it out, takes a tick a row.
    const Index column_ticks = mode.holds_operand() || mode.shifts_results() ? array.rows : 0;
    span = length + array.rows + array.cols - 1 + column_ticks;
    period = overlap ? std::max(length, column_ticks) : span;
  }

  Index span;
  Index period;
};

/// Which element is where at which tick. It is a few integers, whatever the number of folds,
/// and never sees a value. Ticks count from 1; "at tick t" means just after that clock edge.
class Schedule {
 public:
  /// Throws an InputError for hardware that cannot be built or a run too long to count.
  /// The tiling orders the folds; by default the product is one tile.
  Schedule(Shape shape, const Hardware& hardware, const Tiling& tiling = {});

  Shape shape() const { return shape_; }
  ArraySize array() const { return array_; }
  PeMode mode() const { return mode_; }
  bool overlap() const { return overlap_; }

  /// The problem's size in the array's terms.
  Mapped extent() const { return extent_; }
  /// The steps T that every fold streams.
  Index stream_length() const { return stream_length_; }
  Term term(Mapped at) const;
  /// The product that array position (row, col) makes at a step of a fold.
  Term term(const Fold& fold, Index row, Index col, Index step) const {
    return term({fold.first_row + row, fold.first_col + col, fold.first_step + step});
  }
  Mapped mapped(Term term) const;

  const FoldOrder& order() const { return order_; }
  Index row_folds() const { return row_folds_; }
  Index folds() const { return folds_; }
  /// Within a tile, row folds are the inner loop.
  Fold fold(Index index) const;

  /// Ticks before a fold's first operand enters, while the held operands load.
  Index lead() const { return mode_.holds_operand() ? array_.rows : 0; }
  /// Ticks from one fold's start to the next's.
  Index period() const { return period_; }
  /// Ticks from a fold's start until its last result has left.
  Index span() const { return span_; }
  Index total_ticks() const { return total_ticks_; }
  /// How many ticks late the held operands of a column are sent.
  Index load_delay(Index col) const { return overlap_ ? col : 0; }

  /// The last slot to have entered a register that is `delay` hops from the north-west corner.
  /// Its step goes on counting, past the streamed length, until the next fold arrives.
  std::optional<Slot> latest_slot(Index tick, Index delay) const {
    const Index elapsed = tick - 1 - lead() - delay;
    if (elapsed < 0 || folds_ == 0) return std::nullopt;
    const Index fold = std::min(elapsed / period_, folds_ - 1);
    return Slot{fold, elapsed - fold * period_};
  }
  /// The slot in such a register, if any.
  std::optional<Slot> slot(Index tick, Index delay) const {
    const auto latest = latest_slot(tick, delay);
    return latest && latest->step < stream_length_ ? latest : std::nullopt;
  }
  /// The held operand that is entering array row `row` at `tick`, on its way down column `col`:
  /// its fold, and as `step` the array row that it is for.
  std::optional<Slot> load_slot(Index tick, Index row, Index col) const;
  /// Under shift readout, the result that waits in a PE's shadow register at `tick`: its fold,
  /// and as `step` the row whose result the PE passes south on the next edge.
  std::optional<Slot> finished_result(Index tick, Index row, Index col) const;

  /// Folds that have started by `tick`, and those of which nothing is left in the array.
  Index folds_started(Index tick) const;
  Index folds_finished(Index tick) const;

  Phase phase(Index tick) const;
  /// The fold that is being loaded, entered or drained at `tick`, counting from 0.
  Index fold_at(Index tick) const { return std::max<Index>(folds_started(tick) - 1, 0); }
  /// The tick on which a product joins its sum.
  Index tick_of(Term term) const;
  /// How many of an output's products have been summed at `tick`.
  Index terms_done(Element output, Index tick) const;

 private:
  Shape shape_;
  PeMode mode_;
  bool overlap_;
  Mapped extent_;
  ArraySize array_;
  FoldOrder order_;
  Index stream_length_ = 0;
  Index row_folds_ = 0;
  Index folds_ = 0;
  Index period_ = 1;
  Index span_ = 0;
  Index total_ticks_ = 0;
};

}  // namespace systolic
