#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "workloads/engines.hpp"
#include "workloads/machine/energy.hpp"
#include "workloads/opencl_setup.hpp"

namespace systolic {

/// The accelerator that is modelled, what simulates it, and what checks the simulation.
struct Machine {
  Hardware hardware = {};
  EngineKind engine = EngineKind::kAuto;
  std::optional<std::vector<Check>> checks = std::nullopt;
  int threads = 0;  ///< 0 is every core that the process may use.
  Progress progress = nullptr;
  OpenclSetup opencl = {};
  MemorySystem memory = {};
  /// Turns ticks into seconds, and changes nothing else.
  std::optional<double> clock_mhz = std::nullopt;
  EnergyTable energy = {};
  /// The config and energy table that were read, so that no output replaces them.
  std::vector<std::filesystem::path> files = {};
};

/// The ceilings on a machine's speed, as far as it states an array, a clock and a bandwidth.
struct Roofline {
  std::optional<double> peak_tops;  ///< 10^12 operations a second; a MAC is two.
  std::optional<double> ridge;      ///< The MACs a DRAM byte below which the channel is the limit.
};

inline Roofline roofline_of(const Machine& machine) {
  Roofline roofline;
  if (!machine.hardware.array) return roofline;
  const auto pes = static_cast<double>(machine.hardware.array->pes());
  if (machine.clock_mhz) roofline.peak_tops = 2 * pes * *machine.clock_mhz / 1e6;
  if (machine.memory.dram_bandwidth) roofline.ridge = pes / *machine.memory.dram_bandwidth;
  return roofline;
}

}  // namespace systolic
