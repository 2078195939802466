#include "sim/clocked/grid_array.hpp"

#include <string>
#include <utility>

#include "sim/clocked/result_buffer.hpp"

namespace systolic {
namespace {

class GridArray final : public PeArray {
 public:
  GridArray(const EdgeStreams& edge_streams, std::unique_ptr<Grid> grid, EdgePorts* ports)
      : streams_(edge_streams),
        grid_(std::move(grid)),
        ports_(ports),
        buffer_(streams_, ports),
        inputs_{std::vector<RowLink>(schedule().array().rows),
                std::vector<ColumnLink>(schedule().array().cols)} {}

  bool leaps() const override { return false; }
  bool finished() const override { return buffer_.complete(); }
  Counts counts() const override { return counts_; }

  void step(Index ticks) override {
    inputs_.stall = false;
    for (; ticks > 0; --ticks, ++tick_) {
      feed_edges();
      count_phase();
      const GridActivity activity = grid_->clock(inputs_);
      counts_.macs += activity.products;
      counts_.sram.c_writes += buffer_.collect(*grid_, activity);
    }
  }

  /// The ports show stale data, so the PEs really have to hold still. After one such edge nothing
  /// that they see changes, so the rest of a stall needs no more.
  void hold() override {
    if (!std::exchange(inputs_.stall, true)) grid_->clock(inputs_);
  }

  Matrix result() const override {
    Matrix sums = buffer_.matrix();
    for (Index row = 0; row < schedule().array().rows && !buffer_.complete(); ++row) {
      for (Index col = 0; col < schedule().array().cols; ++col) add_sums_in_pe(sums, row, col);
    }
    return sums;
  }

  PeRegisters registers(Index row, Index col) const override { return grid_->registers(row, col); }

  Word incoming_sum(Index row, Index col) const override {
    if (row > 0) return grid_->south(row - 1, col).sum;
    const auto sum = buffer_.reentering(col, tick_);
    return sum ? sum->value : streams_.problem().semiring().zero();
  }

 private:
  const Schedule& schedule() const { return streams_.schedule(); }

  template <class Link>
  static void set_operand(Link& link, Staged operand) {
    link.operand = operand.value;
    link.valid = operand.valid;
  }

  void feed_edges() {
    const bool streams_b = schedule().mode().dataflow == Dataflow::kInputStationary;
    Index& west_reads = streams_b ? counts_.sram.b_reads : counts_.sram.a_reads;
    Index& north_reads = streams_b ? counts_.sram.a_reads : counts_.sram.b_reads;
    for (Index row = 0; row < std::ssize(inputs_.west); ++row) {
      const Feed<RowLink> feed = streams_.west(row, tick_ + 1);
      inputs_.west[row] = feed.link;
      if (!feed.element) continue;
      ++west_reads;
      if (ports_ != nullptr) set_operand(inputs_.west[row], ports_->take_west(row));
    }
    for (Index col = 0; col < std::ssize(inputs_.north); ++col) {
      Feed<ColumnLink> feed = streams_.north(col, tick_ + 1);
      if (feed.element) ++north_reads;
      if (feed.element && ports_ != nullptr) set_operand(feed.link, ports_->take_north(col));
      if (const auto sum = buffer_.reentering(col, tick_)) {
        feed.link.sum = sum->value;
        feed.link.sum_present = sum->valid;
        ++counts_.sram.c_reads;
      }
      inputs_.north[col] = feed.link;
    }
  }

  /// A tick computes if a fold is entering, or crossing the array with no later one to hide it.
  void count_phase() {
    const RowLink& corner = inputs_.west.front();
    if (corner.first) ++folds_entered_;
    const bool entering = corner.first || corner.last || mid_sum_;
    mid_sum_ = entering && !corner.last;
    const bool crossing = buffer_.folds_computed() < folds_entered_ &&
                          (!schedule().overlap() || folds_entered_ == schedule().folds());
    if (entering || crossing) {
      ++counts_.ticks.compute;
    } else {
      ++(schedule().mode().holds_operand() ? counts_.ticks.load : counts_.ticks.drain);
    }
  }

  void add_sums_in_pe(Matrix& sums, Index row, Index col) const {
    const PeRegisters pe = grid_->registers(row, col);
    const auto store = [&](Slot slot, Index from_row, Word sum, bool present) {
      if (const auto at = streams_.output(slot, from_row, col)) store_sum(sums, *at, sum, present);
    };
    const auto slot = schedule().latest_slot(tick_ - 1, row + col);
    if (slot && (pe.done || !schedule().mode().holds_operand())) {
      store(*slot, row, pe.acc, pe.acc_present);
    }
    if (const auto waiting = schedule().finished_result(tick_, row, col);
        waiting && pe.shadow.full) {
      store(*waiting, row, pe.shadow.value, pe.shadow.valid);
    }
    if (const auto passing = schedule().finished_result(tick_ - 1, row, col);
        passing && pe.transit.full) {
      store(*passing, passing->step, pe.transit.value, pe.transit.valid);
    }
  }

  const EdgeStreams& streams_;
  std::unique_ptr<Grid> grid_;
  EdgePorts* ports_;
  ResultBuffer buffer_;
  EdgeInputs inputs_;
  Counts counts_;
  Index tick_ = 0;
  Index folds_entered_ = 0;
  bool mid_sum_ = false;  // The corner port has shown a `first` but not yet its `last`.
};

}  // namespace

std::unique_ptr<PeArray> make_grid_array(const EdgeStreams& streams, std::unique_ptr<Grid> grid,
                                         EdgePorts* ports) {
  return std::make_unique<GridArray>(streams, std::move(grid), ports);
}

}  // namespace systolic
