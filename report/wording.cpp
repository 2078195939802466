#include "report/wording.hpp"

#include <fmt/format.h>

namespace systolic {
namespace {

std::string with_unit(double amount, double step, std::initializer_list<std::string_view> units) {
  const std::string_view* unit = units.begin();
  for (; amount >= 999.5 && unit + 1 != units.end(); ++unit) amount /= step;
  return fmt::format("{:.3g} {}", amount, *unit);
}

}  // namespace

std::string format_bytes(Index bytes) {
  return with_unit(static_cast<double>(bytes), 1024, {"B", "kB", "MB", "GB", "TB"});
}

std::string format_energy(double picojoules) {
  return with_unit(picojoules, 1000, {"pJ", "nJ", "uJ", "mJ", "J"});
}

std::string format_seconds(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 0.9995e-3) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds >= 0.9995e-6 || seconds == 0) return fmt::format("{:.3g} us", seconds * 1e6);
  return fmt::format("{:.3g} ns", seconds * 1e9);
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string percent(double share) {
  return share > 0 && share < 0.1 ? fmt::format("{:.2g}%", 100 * share)
                                  : fmt::format("{:.3g}%", 100 * share);
}

std::string describe(const Semiring& semiring) {
  return fmt::format("{} on {}", semiring.name(), kDTypeNames[semiring.dtype()]);
}

std::string describe(const Schedule& schedule) {
  return fmt::format("{}x{}, {}{}{}", schedule.array().rows, schedule.array().cols,
                     kDataflowNames[schedule.mode().dataflow],
                     schedule.overlap() ? ", overlapped" : "",
                     schedule.mode().shifts_results() ? ", shift readout" : "");
}

std::string describe(const Problem& problem) {
  const auto [m, k, n] = problem.shape();
  return fmt::format("{}x{} times {}x{}, {}", m, k, k, n, describe(problem.semiring()));
}

std::string describe(const MemorySystem& memory) {
  if (memory.is_ideal()) return "ideal";
  const auto& sizes = memory.sram_bytes;
  return fmt::format("{}{}, {}, latency {}",
                     sizes ? fmt::format("SRAM {} + {} + {}", format_bytes(sizes->a),
                                         format_bytes(sizes->b), format_bytes(sizes->c))
                           : "unlimited SRAM",
                     memory.sram_banks ? " in " + counted(*memory.sram_banks, "bank") : "",
                     memory.dram ? std::string(kDramNames[*memory.dram])
                     : memory.dram_bandwidth
                         ? fmt::format("{:.4g} bytes a tick", *memory.dram_bandwidth)
                         : "unlimited bandwidth",
                     memory.dram_latency);
}

std::string describe_mappings(const std::set<std::string>& used, Chip chip) {
  chip.mapping.policy = chip.policy();
  return used.size() == 1 ? *used.begin() : chip.mapping.text();
}

std::string describe(const gpu::Device& device) {
  return fmt::format("{} ({}, {})", device.name, gpu::kDeviceKindNames[device.kind], device.driver);
}

}  // namespace systolic
