#pragma once

#include "base/settings.hpp"
#include "workloads/run/machine.hpp"

namespace systolic {

Settings opencl_settings(OpenclSetup& opencl, const Messages& messages = {});
/// The engine, the checks, threads and OpenCL.
Settings run_settings(RunOptions& run, const Messages& messages = {});

/// The two halves of a machine, which takes their values when they are settled.
Settings hardware_settings(Machine& machine, const Messages& messages);
Settings engine_settings(Machine& machine, const Messages& messages = {});
/// Both, for a job that uses all of them.
Settings machine_settings(Machine& machine, const Messages& messages);

/// Lets the `dataflow` among `settings` be `best`, which sets `best` and leaves the chip alone.
void allow_best_dataflow(Settings& settings, bool& best);

}  // namespace systolic
