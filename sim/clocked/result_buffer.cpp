#include "sim/clocked/result_buffer.hpp"

namespace systolic {

void store_sum(Matrix& sums, Element at, Word sum, bool present) {
  sums.set_word(at, sum);
  if (!sums.presence().empty()) sums.set_present(at, present);
}

ResultBuffer::ResultBuffer(const EdgeStreams& streams, EdgePorts* ports)
    : streams_(streams), ports_(ports), matrix_(streams.problem().blank_result()) {
  const Schedule& schedule = streams.schedule();
  const PeMode mode = schedule.mode();
  const ArraySize array = schedule.array();
  first_port_row_ = mode.holds_operand() || mode.shifts_results() ? array.rows - 1 : 0;
  sums_per_fold_ = mode.holds_operand() ? std::max<Index>(schedule.stream_length(), 1) : 1;
  strobes_per_port_ = schedule.folds() * (mode.shifts_results() ? array.rows : sums_per_fold_);
  strobes_.assign((array.rows - first_port_row_) * array.cols, 0);
  strobes_left_ = std::ssize(strobes_) * strobes_per_port_;
}

Index ResultBuffer::collect(const Grid& grid, const GridActivity& activity) {
  const ArraySize array = streams_.schedule().array();
  if (grid.registers(array.rows - 1, array.cols - 1).done) ++corner_sums_;
  if (!activity.any_sum_ready) return 0;
  Index written = 0;
  auto strobes = strobes_.begin();
  for (Index row = first_port_row_; row < array.rows; ++row) {
    for (Index col = 0; col < array.cols; ++col, ++strobes) {
      const ColumnLink port = grid.south(row, col);
      if (!port.sum_ready || *strobes == strobes_per_port_) continue;
      --strobes_left_;
      if (store((*strobes)++, row, col, port)) ++written;
    }
  }
  return written;
}

bool ResultBuffer::store(Index strobe, Index row, Index col, const ColumnLink& port) {
  const Index rows = streams_.schedule().array().rows;
  const bool shifts = streams_.schedule().mode().shifts_results();
  const Slot slot =
      shifts ? Slot{strobe / rows, 0} : Slot{strobe / sums_per_fold_, strobe % sums_per_fold_};
  const auto output = streams_.output(slot, shifts ? strobe % rows : row, col);
  if (!output) return false;
  store_sum(matrix_, *output, port.sum, port.sum_present);
  if (ports_ != nullptr) ports_->sum(slot.fold, *output) = {port.sum, true, port.sum_present};
  return true;
}

std::optional<Staged> ResultBuffer::reentering(Index col, Index tick) const {
  const Schedule& schedule = streams_.schedule();
  if (!schedule.mode().holds_operand()) return std::nullopt;
  const auto slot = schedule.slot(tick, col);
  if (!slot || schedule.fold(slot->fold).first_row == 0) return std::nullopt;
  const auto output = streams_.output(*slot, 0, col);
  if (!output) return std::nullopt;
  if (ports_ != nullptr) return ports_->sum(slot->fold, *output);
  return Staged{matrix_.word(*output), true, matrix_.present(*output)};
}

}  // namespace systolic
