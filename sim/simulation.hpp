#pragma once

#include <vector>

#include "base/stopwatch.hpp"
#include "sim/checks/lockstep.hpp"
#include "sim/observer.hpp"

namespace systolic {

/// Who looks on while an engine runs.
struct Audience {
  TraceWindow window;
  std::vector<Observer*> observers;
  std::vector<Lockstep*> checks;
};

/// Runs a fresh engine up to `last_tick`, stopping at just the ticks that someone looks at.
/// The stopwatch gets the engine's time alone.
void simulate(Engine& engine, Index last_tick, const Audience& audience, Stopwatch& stopwatch);

}  // namespace systolic
