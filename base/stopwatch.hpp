#pragma once

#include <chrono>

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

}  // namespace systolic
