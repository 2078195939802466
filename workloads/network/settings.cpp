#include "workloads/network/settings.hpp"

#include "base/error.hpp"
#include "workloads/product/settings.hpp"

namespace systolic {

Setting network_dtype_setting(DType& dtype) {
  return choice_setting("dtype", "Element type (default int8)", kDTypeNames, dtype);
}

Settings network_settings(NetworkOptions& options, const Messages& messages) {
  Settings settings =
      Settings("Network", {network_dtype_setting(options.dtype),
                           switch_setting("values", "Really run each layer, on seeded tensors",
                                          options.values),
                           seed_setting(options.seed)}) +
      machine_settings(options.machine, messages) +
      Settings("Watching a run", {dram_trace_setting(options.dram_trace),
                                  force_trace_setting(options.allow_large_trace)});
  settings.at("array").help = "Size of the array (default 32x32)";
  allow_best_dataflow(settings, options.best_dataflow);
  return std::move(settings).then([&options, messages](const Settings& given) {
    if (!options.dram_trace) given.warn_unused({"force-trace"}, "without a trace", messages);
    if (options.values) return;
    const Machine& machine = options.machine;
    if (machine.engine != EngineKind::kAuto || (machine.checks && !machine.checks->empty())) {
      throw InputError("‹engine› and ‹check› are for a run with values; add ‹values›");
    }
    given.warn_unused({"seed", "kernel", "device", "fma"}, "without ‹values›", messages);
  });
}

}  // namespace systolic
