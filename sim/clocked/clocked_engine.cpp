#include "sim/clocked/clocked_engine.hpp"

#include <string>

#include "sim/clocked/result_buffer.hpp"

namespace systolic {
namespace {

class ClockedEngine final : public Engine {
 public:
  ClockedEngine(std::string_view name, EdgeStreams edge_streams, std::unique_ptr<Grid> grid,
                const EngineOptions& options)
      : Engine(std::move(edge_streams), options),
        name_(name),
        grid_(std::move(grid)),
        progress_(options.progress),
        buffer_(streams()),
        inputs_{std::vector<RowLink>(schedule().array().rows),
                std::vector<ColumnLink>(schedule().array().cols)} {}

  std::string_view name() const override { return name_; }
  bool finished() const override { return buffer_.complete() && !clock().stalls_next(); }
  Counts counts() const override { return counts_; }

  void advance(Index ticks) override {
    for (; ticks > 0 && !finished(); --ticks) {
      inputs_.stall = clock().stalls_next();
      if (inputs_.stall) {
        clock_frozen_grid();
      } else {
        clock_grid();
      }
      clock().advance(1);
      if (progress_) progress_(static_cast<double>(tick()) / static_cast<double>(total_ticks()));
    }
  }

  Matrix result() const override {
    Matrix sums = buffer_.matrix();
    for (Index row = 0; row < schedule().array().rows && !buffer_.complete(); ++row) {
      for (Index col = 0; col < schedule().array().cols; ++col) add_sums_in_pe(sums, row, col);
    }
    return sums;
  }

 private:
  PeRegisters registers(Index row, Index col) const override { return grid_->registers(row, col); }

  Word incoming_sum(Index row, Index col) const override {
    if (row > 0) return grid_->south(row - 1, col).sum;
    const auto output = buffer_.reentering(col, tick_);
    return output ? buffer_.matrix().word(*output) : problem().semiring().zero();
  }

  void clock_grid() {
    feed_edges();
    count_phase();
    const GridActivity activity = grid_->clock(inputs_);
    counts_.macs += activity.products;
    counts_.sram.c_writes += buffer_.collect(*grid_, activity);
    ++tick_;
  }

  /// The clock runs on and the ports show stale data, so the PEs really have to hold still.
  void clock_frozen_grid() {
    grid_->clock(inputs_);
    ++counts_.ticks.stall;
  }

  void feed_edges() {
    const bool streams_b = schedule().mode().dataflow == Dataflow::kInputStationary;
    Index& west_reads = streams_b ? counts_.sram.b_reads : counts_.sram.a_reads;
    Index& north_reads = streams_b ? counts_.sram.a_reads : counts_.sram.b_reads;
    for (Index row = 0; row < std::ssize(inputs_.west); ++row) {
      const Feed<RowLink> feed = streams().west(row, tick_ + 1);
      inputs_.west[row] = feed.link;
      if (feed.element) ++west_reads;
    }
    for (Index col = 0; col < std::ssize(inputs_.north); ++col) {
      Feed<ColumnLink> feed = streams().north(col, tick_ + 1);
      if (feed.element) ++north_reads;
      if (const auto output = buffer_.reentering(col, tick_)) {
        feed.link.sum = buffer_.matrix().word(*output);
        feed.link.sum_present = buffer_.matrix().present(*output);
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
      if (const auto at = streams().output(slot, from_row, col)) store_sum(sums, *at, sum, present);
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

  std::string name_;
  std::unique_ptr<Grid> grid_;
  Progress progress_;
  ResultBuffer buffer_;
  EdgeInputs inputs_;
  Counts counts_;
  Index tick_ = 0;  // The schedule's, without stalls.
  Index folds_entered_ = 0;
  bool mid_sum_ = false;  // The corner port has shown a `first` but not yet its `last`.
};

}  // namespace

std::unique_ptr<Engine> make_clocked_engine(std::string_view name, EdgeStreams streams,
                                            std::unique_ptr<Grid> grid,
                                            const EngineOptions& options) {
  return std::make_unique<ClockedEngine>(name, std::move(streams), std::move(grid), options);
}

}  // namespace systolic
