#pragma once

#include <functional>

namespace systolic {

/// Told now and then what share of the work is done, always on the thread that asked for it.
using Progress = std::function<void(double)>;

}  // namespace systolic
