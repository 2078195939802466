#include "sim/engine.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace systolic {

void check_window(PeWindow window, ArraySize array) {
  const PeWindow inside{window.rows.within({0, array.rows}), window.cols.within({0, array.cols})};
  if (window != inside || window.size() == 0) {
    throw InputError(fmt::format(
        "the window of PEs lies outside the {}x{} array; keep it within ‹trace-pes=0:{},0:{}›",
        array.rows, array.cols, array.rows - 1, array.cols - 1));
  }
  if (window.size() > kMaxSnapshotPes) {
    throw InputError(fmt::format(
        "{} PEs are too many to watch (the limit is {}); use a smaller ‹array› or ‹trace-pes›",
        window.size(), kMaxSnapshotPes));
  }
}

Snapshot Engine::snapshot(PeWindow window) const {
  check_window(window, schedule().array());
  Snapshot snapshot{tick(), window, {}, {}, stall_ticks(), memory_signals()};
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
