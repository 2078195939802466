#pragma once

#include <chrono>
#include <vector>

#include "sim/checks/lockstep.hpp"
#include "sim/observer.hpp"

namespace systolic {

/// Adds up the wall time of the calls that it is given.
class Stopwatch {
 public:
  template <class Work>
  decltype(auto) time(const Work& work) {
    const Lap lap{this};
    return work();
  }
  double seconds() const { return std::chrono::duration<double>(elapsed_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  struct Lap {
    Stopwatch* watch;
    Clock::time_point start = Clock::now();
    ~Lap() { watch->elapsed_ += Clock::now() - start; }
  };

  Clock::duration elapsed_{};
};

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
