#include "sim/engine.hpp"

#include <fmt/format.h>

#include "matrix/checked.hpp"

namespace systolic {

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

void check_window(PeWindow window, ArraySize array) {
  const PeWindow inside{window.rows.within({0, array.rows}), window.cols.within({0, array.cols})};
  if (window != inside || window.size() == 0) {
    throw InputError(fmt::format(
        "the window of PEs lies outside the {}x{} array; keep it within --trace-pes 0:{},0:{}",
        array.rows, array.cols, array.rows - 1, array.cols - 1));
  }
  if (window.size() > kMaxSnapshotPes) {
    throw InputError(fmt::format(
        "{} PEs are too many to watch (the limit is {}); use a smaller --array or --trace-pes",
        window.size(), kMaxSnapshotPes));
  }
}

Snapshot Engine::snapshot(PeWindow window) const {
  check_window(window, schedule().array());
  Snapshot snapshot{tick(), window, {}, {}, clock_.stall_ticks()};
  snapshot.pes.resize(window.size());
  PeRegisters* pe = snapshot.pes.data();
  for (Index row = window.rows.begin; row < window.rows.end; ++row) {
    for (Index col = window.cols.begin; col < window.cols.end; ++col) {
      // Built in place: copying a struct straight after its fields were written stalls the CPU.
      new (pe++) PeRegisters(registers(row, col));
    }
  }
  if (schedule().mode().holds_operand()) {
    for (Index col = window.cols.begin; col < window.cols.end; ++col) {
      snapshot.incoming_sums.push_back(incoming_sum(window.rows.begin, col));
    }
  }
  return snapshot;
}

}  // namespace systolic
