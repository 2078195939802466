#pragma once

#include "sim/snapshot.hpp"

namespace systolic {

/// The part of a run that is traced. Ticks that begin at 0 include the state after reset.
struct TraceWindow {
  Range ticks;
  PeWindow pes;
};

/// Receives the snapshots of a trace window. Outside the window the engine runs at full speed.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The state after reset, if the window includes it.
  virtual void on_reset(const Snapshot& /*state*/) {}
  /// If no observer does, a stall of any length may come as one call of `on_tick`.
  virtual bool needs_each_stall_tick() const { return true; }
  /// The states on either side of a clock edge.
  virtual void on_tick(const Snapshot& before, const Snapshot& after) = 0;
};

}  // namespace systolic
