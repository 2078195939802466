#include "workloads/sweep/settings.hpp"

#include <fmt/format.h>

#include <memory>

#include "base/error.hpp"
#include "workloads/network/settings.hpp"
#include "workloads/run/settings.hpp"

namespace systolic {
namespace {

struct AxisHelp {
  std::string_view name;
  std::string_view value_name;
  std::string_view help;
};

constexpr std::array<AxisHelp, 6> kAxisHelp{
    {{"array", "RxC,...", "Arrays to try (default 32x32)"},
     {"pes", "N,...", "Also try every array with this many PEs"},
     {"dataflow", "NAME,...", "Dataflows to try (default os,ws,is); best picks for each layer"},
     {"sram-kb", "KB,...", "Scratchpads to try: one size for all three, or A:B:C"},
     {"dram-bandwidth", "BYTES,...", "Bandwidths to try: bytes a tick, or as in 34GB/s"},
     {"dram-latency", "TICKS,...", "Latencies to try"}}};

}  // namespace

Settings sweep_settings(SweepOptions& options, const Messages& messages) {
  Machine& machine = options.network.machine;
  Settings settings =
      Settings("Network", {network_dtype_setting(options.network.dtype)}) +
      hardware_settings(machine, messages) + Settings("Hardware", {{"pes", {}, {}, nullptr}}) +
      Settings("Running",
               {parsed_setting("shard", "I/N",
                               "Only every Nth design, from the Ith; I counts from 0 or 1",
                               options.shard, Shard::parse)}) +
      engine_settings(machine).only({"threads"});

  // The lists are read last, since a bandwidth in GB/s needs the clock.
  const auto lists = std::make_shared<std::vector<std::pair<std::string_view, std::string>>>();
  for (const AxisHelp& axis : kAxisHelp) {
    Setting& row = settings.at(axis.name);
    const auto keep = [lists, name = axis.name, single = row.apply](std::string_view list) {
      lists->emplace_back(name, list);
      if (name == "dram-bandwidth") single("inf");  // A preset's or config's no longer counts.
    };
    row = {axis.name, axis.value_name, axis.help, keep, {}, nullptr, row.group};
  }
  return std::move(settings).then([lists, &options](const Settings&) {
    for (const auto& [name, list] : *lists) {
      try {
        options.space.add(name, list, options.network.machine.clock_mhz);
      } catch (const InputError& error) {
        throw InputError(fmt::format("‹{}›: {}", name, error.what()));
      }
    }
  });
}

}  // namespace systolic
