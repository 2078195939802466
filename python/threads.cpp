#include "python/threads.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <thread>

#include "base/output_file.hpp"
#include "python/bindings.hpp"

namespace systolic::python {
namespace {

namespace nb = nanobind;
using namespace std::chrono_literals;

std::atomic<int> threads_at_work = 0;

/// Ends the work of the threads that watch it.
struct Stop {
  std::shared_ptr<std::atomic<bool>> is_set = std::make_shared<std::atomic<bool>>(false);
};
thread_local std::shared_ptr<const std::atomic<bool>> watched_stop;

/// Static objects, ours and the OpenCL driver's, must not be destroyed under a thread at work. Most
/// work ends when it sees the interpreter gone; for the rest, the process skips those destructors.
void end_work_at_exit() {
  for (int waits = 0; threads_at_work > 0 && waits < 20; ++waits) std::this_thread::sleep_for(10ms);
  if (threads_at_work == 0) return;
  OutputFile::remove_all_drafts();
  const auto leave = [](int status, void* /*unused*/) {
    std::fflush(nullptr);
    std::_Exit(status);
  };
  on_exit(leave, nullptr);
}

}  // namespace

GilRelease::GilRelease() {
  ++threads_at_work;
  state_ = PyEval_SaveThread();
}

GilRelease::~GilRelease() {
  --threads_at_work;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // An interpreter that is exiting ends this thread by unwinding it, which would abort.
    for (;;) pause();
  }
}

void check_interrupts() {
  if (gettid() == getpid()) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  } else if (Py_IsInitialized() == 0 || (watched_stop && *watched_stop)) {
    throw std::runtime_error("the run was stopped");
  }
}

Progress interruptible() {
  using Clock = std::chrono::steady_clock;
  // Copies share the time, or a series of short products would never reach it.
  return [last = std::make_shared<Clock::time_point>(Clock::now())](double /*share*/) {
    if (Clock::now() - *last < 50ms) return;
    check_interrupts();
    *last = Clock::now();
  };
}

void take_breath(std::size_t turn) {
  constexpr std::size_t kTurnsABreath = 8192;
  if ((turn + 1) % kTurnsABreath == 0) without_gil(check_interrupts);
}

void define_threads(nb::module_& module) {
  Py_AtExit(end_work_at_exit);
  nb::class_<Stop>(module, "Stop")
      .def(nb::init<>())
      .def("watch", [](const Stop& stop) { watched_stop = stop.is_set; })
      .def("set", [](const Stop& stop) { *stop.is_set = true; });
}

}  // namespace systolic::python
