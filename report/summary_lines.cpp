#include "report/summary_lines.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/real.hpp"
#include "base/setting_names.hpp"
#include "chip/memory_model.hpp"
#include "report/wording.hpp"

namespace systolic {

std::string summary_line(std::string_view label, std::string_view text) {
  return fmt::format("{:<8}{}\n", label, text);
}

std::string where_time_went(const TickCounts& ticks, std::optional<double> clock_mhz) {
  const auto total = static_cast<double>(ticks.total());
  std::vector<std::string> parts;
  for (const auto& [count, name] : {std::pair{ticks.load, "load"},
                                    {ticks.compute, "compute"},
                                    {ticks.drain, "drain"},
                                    {ticks.stall, "stall"}}) {
    if (count == 0) continue;
    parts.push_back(
        fmt::format("{} {} ({})", count, name, percent(static_cast<double>(count) / total)));
  }
  const std::string seconds =
      clock_mhz
          ? fmt::format(" ({} at {:g} MHz)", format_seconds(total / (*clock_mhz * 1e6)), *clock_mhz)
          : "";
  return fmt::format("{}{}{}{}", counted(ticks.total(), "tick"), seconds, parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "));
}

std::string cost_lines(const Cost& cost, bool knows_zeros) {
  const auto& [ticks, sram, macs] = cost.counts;
  const Energy& energy = cost.energy;
  const auto share = [&](double part) { return percent(part > 0 ? part / energy.total() : 0); };
  const std::string zeros =
      knows_zeros ? fmt::format(", {} with a zero operand", macs.with_zero_operand) : "";
  return summary_line("work", fmt::format("{}{}; utilization {}", counted(macs.total, "MAC"), zeros,
                                          percent(cost.utilization()))) +
         summary_line("sram",
                      fmt::format("reads of A {}, of B {}, of C {}; writes of C {}", sram.a_reads,
                                  sram.b_reads, sram.c_reads, sram.c_writes)) +
         summary_line("dram", fmt::format("reads of A {}, of B {}, of C {}; writes of C {}",
                                          format_bytes(cost.dram.a_read_bytes),
                                          format_bytes(cost.dram.b_read_bytes),
                                          format_bytes(cost.dram.c_read_bytes),
                                          format_bytes(cost.dram.c_write_bytes))) +
         summary_line("energy",
                      fmt::format("an estimated {}: MACs {}, registers {}, SRAM {}, DRAM {}",
                                  format_energy(energy.total()), share(energy.macs),
                                  share(energy.registers), share(energy.sram), share(energy.dram)));
}

std::string mapping_lines(std::string_view mapping, Index ticks, const DramCounts& traffic,
                          const Headroom& headroom) {
  const std::string text =
      summary_line("mapping", fmt::format("{}; moves {} in all, against a lower bound of {}",
                                          mapping, format_bytes(traffic.total()),
                                          format_bytes(headroom.traffic_lower_bound)));
  return text + advice_line(ticks, headroom.ticks_under_best);
}

std::string estimate_line(const MemorySystem& memory) {
  if (!memory.depends_on_addresses()) return "";
  return summary_line("",
                      "the quick calculation estimates banks and rows, nearly always to within 5% "
                      "of the clocked memory");
}

std::string advice_line(Index ticks, std::optional<Index> ticks_under_best) {
  if (!ticks_under_best) return "";
  return summary_line(
      "", fmt::format("{} would save {} of the time, and take {}", spelled("‹mapping=best›"),
                      percent(1 - real(*ticks_under_best) / real(ticks)),
                      counted(*ticks_under_best, "tick")));
}

std::string mapping_lines(const ArrayRun& run) {
  const MemoryModel& model = *run.memory;
  if (model.system().is_ideal() && !model.tiling()) return "";
  return mapping_lines(model.mapping_text(), model.total_ticks(), model.traffic(), run.headroom);
}

std::string memory_lines(const MemorySystem& memory, std::optional<Index> stall_free_bandwidth) {
  if (memory.depends_on_addresses()) return summary_line("memory", describe(memory));
  return summary_line("memory", describe(memory)) +
         summary_line("",
                      stall_free_bandwidth
                          ? fmt::format("from {} a tick up, only the first fill and last "
                                        "write-back would stall",
                                        counted(*stall_free_bandwidth, "byte"))
                          : "the scratchpads are too small to hide this latency at any bandwidth");
}

}  // namespace systolic
