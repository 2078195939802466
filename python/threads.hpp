#pragma once

// Work that runs without the GIL: how it starts, is stopped, and meets the interpreter's exit.

#include <nanobind/nanobind.h>

#include <cstddef>

#include "base/progress.hpp"

namespace systolic::python {

/// As nanobind's `gil_scoped_release`, but a daemon thread may outlive the interpreter in it.
class GilRelease {
 public:
  GilRelease();
  ~GilRelease();
  GilRelease(const GilRelease&) = delete;
  GilRelease& operator=(const GilRelease&) = delete;

 private:
  PyThreadState* state_;
};

/// Runs `work` while other Python threads go on. It must touch no Python object.
template <class Work>
auto without_gil(const Work& work) {
  const GilRelease released;
  return work();
}

/// Throws what a signal's handler raises, or if the work is no longer wanted. Needs no GIL.
void check_interrupts();
/// A progress callback that does so some twenty times a second.
Progress interruptible();
/// For each turn of a long loop that holds the GIL: now and then, lets others have it and does so.
void take_breath(std::size_t turn);

}  // namespace systolic::python
