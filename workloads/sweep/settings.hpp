#pragma once

#include "base/settings.hpp"
#include "workloads/sweep/sweep.hpp"

namespace systolic {

/// The chip's settings, of which those that a `DesignSpace` varies take lists.
Settings sweep_settings(SweepOptions& options, const Messages& messages);

}  // namespace systolic
