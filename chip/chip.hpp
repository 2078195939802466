#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "chip/energy.hpp"
#include "chip/mapping.hpp"

namespace systolic {

/// The accelerator that is modelled. Presets, configs and sweeps describe this and nothing else.
struct Chip {
  Hardware hardware = {};
  MemorySystem memory = {};
  /// Turns ticks into seconds, and a DRAM standard's nanoseconds into ticks.
  std::optional<double> clock_mhz = std::nullopt;
  EnergyTable energy = {};
  /// The config and energy table that were read, so that no output replaces them.
  std::vector<std::filesystem::path> files = {};
  Mapping mapping = {};

  std::optional<DramTimings> dram_timings() const {
    if (!memory.dram) return std::nullopt;
    return systolic::dram_timings(*memory.dram, clock_mhz.value_or(kDefaultDramClockMhz));
  }
  /// In bytes a tick, if there is a limit.
  std::optional<double> peak_bandwidth() const {
    const auto dram = dram_timings();
    return dram ? dram->peak_bandwidth() : memory.dram_bandwidth;
  }
  /// `mapping.policy`, but never `kDefault`.
  Mapping::Policy policy() const {
    using enum Mapping::Policy;
    if (mapping.policy != kDefault) return mapping.policy;
    return mapping.objective || memory.depends_on_addresses() ? kBest : kPlain;
  }
};

/// The ceilings on a chip's speed, as far as it states an array, a clock and a bandwidth.
struct Roofline {
  std::optional<double> peak_tops;  ///< 10^12 operations a second; a MAC is two.
  std::optional<double> ridge;      ///< The MACs a DRAM byte below which the channel is the limit.
};

inline Roofline roofline_of(const Chip& chip) {
  Roofline roofline;
  if (!chip.hardware.array) return roofline;
  const auto pes = static_cast<double>(chip.hardware.array->pes());
  if (chip.clock_mhz) roofline.peak_tops = 2 * pes * *chip.clock_mhz / 1e6;
  if (const auto bandwidth = chip.peak_bandwidth()) roofline.ridge = pes / *bandwidth;
  return roofline;
}

}  // namespace systolic
