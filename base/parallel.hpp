#pragma once

#include <functional>

#include "base/index.hpp"

namespace systolic {

/// The cores that this process may run on.
int available_cores();

/// Runs `work(task, on_calling_thread)` for tasks 0 to `tasks` - 1 on up to `threads` threads.
/// An exception stops the tasks not yet begun and is passed on.
void parallel_for(Index tasks, int threads, const std::function<void(Index, bool)>& work);

}  // namespace systolic
