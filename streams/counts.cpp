#include "streams/counts.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace systolic {
namespace {

/// The points (x, y) of a width×height rectangle with x + y < diagonal.
Index points_before(Index diagonal, Index width, Index height) {
  const auto triangle = [](__int128_t side) { return side <= 0 ? 0 : side * (side + 1) / 2; };
  return static_cast<Index>(triangle(diagonal) - triangle(diagonal - width) -
                            triangle(diagonal - height) + triangle(diagonal - width - height));
}

/// Traffic by edge of the array, before the dataflow names the operands.
struct EdgeTraffic {
  Index west = 0;
  Index north = 0;
  Index writes = 0;
  Index reads = 0;
};

EdgeTraffic traffic_of_whole_folds(const Schedule& schedule, Index folds) {
  const ArrayDimensions along = array_dimensions(schedule.mode().dataflow);
  EdgeTraffic traffic;
  schedule.order().for_each_box({0, folds}, [&](const FoldBox& box) {
    const auto size = [&](Dimension dimension) {
      return schedule.order().cut(dimension).positions(box[dimension]).size();
    };
    const Index pes = size(along.row) * size(along.col);
    const Index down_columns = size(along.col) * size(along.step);
    const Index row_folds = box[along.row].size();
    traffic.west += size(along.row) * size(along.step) * box[along.col].size();
    if (schedule.mode().holds_operand()) {
      traffic.north += pes * box[along.step].size();
      traffic.writes += down_columns * row_folds;
      traffic.reads += down_columns * (row_folds - (box[along.row].begin == 0 ? 1 : 0));
    } else {
      traffic.north += down_columns * row_folds;
      traffic.writes += pes;
    }
  });
  return traffic;
}

void add_fold_in_flight(EdgeTraffic& traffic, const Schedule& schedule, Index index, Index tick) {
  const Fold fold = schedule.fold(index);
  const Index rows = schedule.array().rows;
  const Index length = fold.steps;
  const Index elapsed = tick - index * schedule.period();
  const Index streamed = elapsed - schedule.lead();
  traffic.west += points_before(streamed, fold.rows, length);
  if (!schedule.mode().holds_operand()) {
    const Index shift = schedule.mode().shifts_results() ? rows : 0;
    traffic.north += points_before(streamed, fold.cols, length);
    traffic.writes += points_before(streamed - length - shift, fold.rows, fold.cols);
    return;
  }
  const Index loaded = elapsed - (rows - fold.rows);
  traffic.north += schedule.overlap() ? points_before(loaded, fold.rows, fold.cols)
                                      : std::clamp<Index>(loaded, 0, fold.rows) * fold.cols;
  traffic.writes += points_before(streamed - rows, fold.cols, length);
  if (fold.first_row > 0) traffic.reads += points_before(streamed - 1, fold.cols, length);
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
  const auto add = [](Index& count, Index more) { count = checked_sum(count, more); };
  checked_sum(ticks.total(), other.ticks.total());
  add(ticks.load, other.ticks.load);
  add(ticks.compute, other.ticks.compute);
  add(ticks.drain, other.ticks.drain);
  add(ticks.stall, other.ticks.stall);
  add(sram.a_reads, other.sram.a_reads);
  add(sram.b_reads, other.sram.b_reads);
  add(sram.c_writes, other.sram.c_writes);
  add(sram.c_reads, other.sram.c_reads);
  add(macs.total, other.macs.total);
  add(macs.with_zero_operand, other.macs.with_zero_operand);
  return *this;
}

TickCounts count_ticks(const Schedule& schedule, Index tick) {
  TickCounts counts;
  if (const auto latest = schedule.latest_slot(tick, 0)) {
    const Index length = schedule.stream_length();
    const Index with_skew = length + schedule.array().rows + schedule.array().cols - 1;
    const Index each = schedule.overlap() ? length : with_skew;
    const bool is_last = latest->fold + 1 == schedule.folds();
    counts.compute = latest->fold * each + std::min(latest->step + 1, is_last ? with_skew : each);
  }
  (schedule.mode().holds_operand() ? counts.load : counts.drain) = tick - counts.compute;
  return counts;
}

SramCounts count_sram(const Schedule& schedule, Index tick) {
  if (schedule.folds() == 0) return {};
  const Index finished = schedule.folds_finished(tick);
  EdgeTraffic traffic = traffic_of_whole_folds(schedule, finished);
  for (Index fold = finished; fold < schedule.folds_started(tick); ++fold) {
    add_fold_in_flight(traffic, schedule, fold, tick);
  }
  if (schedule.mode().dataflow == Dataflow::kInputStationary)
    std::swap(traffic.west, traffic.north);
  return {traffic.west, traffic.north, traffic.writes, traffic.reads};
}

double mapping_efficiency(const Schedule& schedule) {
  if (schedule.folds() == 0) return 0;
  const Index step_folds =
      schedule.order().cut(array_dimensions(schedule.mode().dataflow).step).folds;
  return static_cast<double>(schedule.extent().row * schedule.extent().col * step_folds) /
         (static_cast<double>(schedule.folds()) * static_cast<double>(schedule.array().pes()));
}

}  // namespace systolic
