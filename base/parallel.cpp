#include "base/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace systolic {

int available_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
  return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

void parallel_for(Index tasks, int threads, const std::function<void(Index, bool)>& work) {
  std::atomic<Index> next = 0;
  const auto take_tasks = [&](bool on_calling_thread) {
    try {
      for (Index task = next++; task < tasks; task = next++) work(task, on_calling_thread);
    } catch (...) {
      next = tasks;
      throw;
    }
  };
  std::vector<std::future<void>> helpers;
  for (Index helper = 1; helper < std::min<Index>(threads, tasks); ++helper) {
    // Allowing `deferred` lets the work go on when the system has no thread to give.
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, take_tasks, false));
  }
  take_tasks(true);
  for (auto& helper : helpers) helper.get();
}

}  // namespace systolic
