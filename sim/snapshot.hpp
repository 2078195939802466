#pragma once

#include <algorithm>
#include <vector>

#include "streams/hardware.hpp"

namespace systolic {

/// A rectangle of PEs.
struct PeWindow {
  Range rows;
  Range cols;

  static PeWindow whole(ArraySize array) { return {{0, array.rows}, {0, array.cols}}; }
  Index size() const { return rows.size() * cols.size(); }
  bool operator==(const PeWindow&) const = default;
};

/// The registers of a window of PEs just after a clock edge. Tick 0 is the state after reset.
struct Snapshot {
  Index tick = 0;
  PeWindow window;
  std::vector<PeRegisters> pes;  ///< Row-major.
  /// Under `ws` and `is`, the partial sums that the window's top row adds to on the next edge.
  std::vector<Word> incoming_sums;
  /// How many of the ticks so far froze the array. A tick is a stall if this grew on it.
  Index stall_ticks = 0;
  /// The clocked memory's stage and queues, if it runs.
  std::vector<Word> memory_signals = {};

  /// The tick to ask the `Schedule` about, which knows nothing of stalls.
  Index schedule_tick() const { return tick - stall_ticks; }

  /// By position in the whole array.
  const PeRegisters& at(Index row, Index col) const {
    return pes[(row - window.rows.begin) * window.cols.size() + col - window.cols.begin];
  }
};

}  // namespace systolic
