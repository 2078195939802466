#include "report/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <functional>
#include <set>

#include "base/real.hpp"
#include "base/setting_names.hpp"
#include "chip/memory_model.hpp"
#include "report/summary_lines.hpp"
#include "report/wording.hpp"

namespace systolic {
namespace {

/// Which model the stalls come from, and how it stands to the other.
std::string timing_line(const ArrayRun& run) {
  const Index quick = run.memory->total_ticks();
  if (run.is_clocked) {
    const double error = real(quick) / real(run.total_ticks()) - 1;
    return summary_line(
        "", quick == run.total_ticks()
                ? "from the clocked memory; the quick calculation gives the same"
                : fmt::format("from the clocked memory; the quick calculation gives {} ({:+.1f}%)",
                              quick, 100 * error));
  }
  return estimate_line(run.memory->system());
}

std::string array_lines(const ArrayRun& run) {
  const Schedule& schedule = run.schedule;
  std::string time = where_time_went(run.counts.ticks, run.clock_mhz);
  if (!run.complete()) {
    time += fmt::format("; stopped early, the whole product takes {}", run.total_ticks());
  } else if (schedule.folds() > 0) {
    time += fmt::format("; of compute, {} fill and empty the array",
                        run.counts.ticks.compute - schedule.folds() * schedule.stream_length());
  }
  const MemorySystem& memory = run.memory->system();
  return summary_line("array", fmt::format("{}; {}, mapping efficiency {}", describe(schedule),
                                           counted(schedule.folds(), "fold"),
                                           percent(mapping_efficiency(schedule)))) +
         (memory.is_ideal() ? "" : memory_lines(memory, run.headroom.stall_free_bandwidth)) +
         mapping_lines(run) + summary_line("time", time) + timing_line(run) + cost_lines(run);
}

std::string device_lines(const DeviceRun& device_run) {
  const gpu::Run& run = device_run.run;
  return summary_line("device", describe(device_run.device)) +
         summary_line("kernel", fmt::format("{}{}, {}", run.kernel, run.tuned ? " (tuned)" : "",
                                            counted(run.chunks, "chunk"))) +
         summary_line("time", fmt::format("kernels {}, transfers {}, compiling {}",
                                          format_seconds(run.timing.kernel_seconds),
                                          format_seconds(run.timing.transfer_seconds),
                                          format_seconds(run.timing.compile_seconds)));
}

std::string what_toolkit_compares(ToolkitOperation operation) {
  if (operation == ToolkitOperation::kInverse) {
    return "every entry against Eigen's inverse, within what the condition number allows";
  }
  if (operation == ToolkitOperation::kDot) {
    return "the result, bit for bit, against a separate sum in the order of either kernel";
  }
  return "the result, bit for bit, against a separate sum in the same order";
}

std::string closing_lines(std::string_view engine, double seconds, const CheckResults& checks,
                          const std::function<std::string(Check)>& compared) {
  std::vector<std::string> verdicts;
  std::string legend;
  for (const auto& [check, difference] : checks) {
    verdicts.push_back(
        fmt::format("{} {}", kCheckNames[check], difference ? "DISAGREES" : "agrees"));
    legend += summary_line("", fmt::format("{} compares {}", kCheckNames[check], compared(check)));
  }
  return summary_line("engine", fmt::format("{}, in {}", engine, format_seconds(seconds))) +
         summary_line("checks",
                      verdicts.empty() ? "none" : fmt::format("{}", fmt::join(verdicts, ", "))) +
         legend;
}

}  // namespace

std::string what_is_compared(Check check, EngineKind engine) {
  if (check == Check::kEigen) return "C, bit for bit, against a separate sum in ascending k";
  const EngineKind partner = partner_for(check, engine);
  const auto describe_side = [](EngineKind kind) {
    if (kind == EngineKind::kRtl) return std::string_view("the Verilog PE alone (wired in C++)");
    return kEngineNames[kind];
  };
  const auto takes_part = [&](EngineKind kind) { return engine == kind || partner == kind; };
  const bool in_lockstep = !takes_part(EngineKind::kOpencl);
  return fmt::format(
      "{}, of {} against {}{}",
      in_lockstep ? "C, the counts and every register at every tick" : "C, bit for bit",
      describe_side(engine), describe_side(partner),
      in_lockstep && takes_part(EngineKind::kFast)
          ? "; fast computes the sums, and reconstructs its other registers"
          : "");
}

std::string summary(const Problem& problem, const ProductResult& result) {
  return summary_line("product", describe(problem)) +
         (result.device_run ? device_lines(*result.device_run) : "") +
         (result.array ? array_lines(*result.array) : "") +
         closing_lines(kEngineNames[result.engine], result.seconds, result.checks,
                       [&](Check check) { return what_is_compared(check, result.engine); });
}

std::string summary(const GraphOptions& job, const GraphResult& result) {
  const SeriesTotals& totals = result.totals;
  std::string text = summary_line(
      "graph", fmt::format("{} on {} vertices and {}: {}{}", kGraphAlgorithmNames[job.algorithm],
                           result.vertices, counted(result.edges, "directed edge"),
                           counted(totals.products, "product"),
                           totals.semiring ? ", " + describe(*totals.semiring) : ""));
  if (totals.schedule) {
    text += summary_line("array", describe(*totals.schedule)) +
            (job.machine.memory.is_ideal() && Chip(job.machine).policy() == Mapping::Policy::kPlain
                 ? ""
                 : mapping_lines(describe_mappings(totals.mappings, job.machine),
                                 totals.counts.ticks.total(), totals.dram, totals.headroom)) +
            summary_line("time", where_time_went(totals.counts.ticks, job.machine.clock_mhz)) +
            (totals.engines == std::set{EngineKind::kSystemc} ? ""
                                                              : estimate_line(job.machine.memory)) +
            cost_lines(totals);
  }
  const auto compared = [&](Check check) {
    std::set<std::string> ways;
    for (const EngineKind engine : totals.engines) ways.insert(what_is_compared(check, engine));
    return fmt::format("each product's {}", fmt::join(ways, "; or its "));
  };
  return text + closing_lines(engine_names(totals), totals.seconds, totals.checks, compared);
}

std::string summary(const ToolkitOptions& job, const ToolkitResult& result) {
  return summary_line(kToolkitOperationNames[job.operation],
                      fmt::format("a {}x{} result in {}", result.values.rows(),
                                  result.values.cols(), kDTypeNames[result.values.dtype()])) +
         device_lines(result.device_run) +
         closing_lines("opencl", result.seconds, result.checks,
                       [&](Check) { return what_toolkit_compares(job.operation); });
}

std::string summary(const scalesim::ScalesimResult& result) {
  return fmt::format("{} on {}x{} {}: {}, {} of them stalls.\nWrote the reports{} to {}.\n",
                     counted(result.rows, "layer"), result.array.rows, result.array.cols,
                     kDataflowNames[result.dataflow], counted(result.cycles, "cycle"),
                     result.stall_cycles, result.wrote_traces ? " and traces" : "",
                     result.folder.string());
}

std::string overflow_warning(const Semiring& semiring, Element output) {
  return overflow_warning(semiring, fmt::format("C[{}][{}]", output.row, output.col));
}

std::string overflow_warning(const Semiring& semiring, std::string_view where) {
  const DType sums = semiring.sum_encoding().dtype;
  return fmt::format("overflow: {} {} in {} and is not the exact value; try {}", where,
                     semiring.integer_infinities() ? "saturated" : "wrapped", kDTypeNames[sums],
                     spelled(sums == DType::kInt64 ? "‹dtype=float64›" : "‹dtype=int64›"));
}

std::string how_to_watch(const ArrayRun& run, Element output) {
  const Schedule& schedule = run.schedule;
  const Term first{output.row, 0, output.col};
  const Term last{output.row, schedule.shape().k - 1, output.col};
  const Mapped start = schedule.mapped(first);
  const ArrayDimensions along = array_dimensions(schedule.mode().dataflow);
  const DimensionCut& rows = schedule.order().cut(along.row);
  const Index first_row = rows.lane_at(start.row);
  const Index last_row =
      schedule.mode().holds_operand() ? std::min(rows.size, rows.side) - 1 : first_row;
  return fmt::format(
      "to watch C[{0}][{1}] being summed, add ‹trace› ‹trace-ticks={2}:{3}› "
      "‹trace-pes={4}:{5},{6}:{6}›",
      output.row, output.col, run.memory->tick_of(schedule.tick_of(first)),
      run.memory->tick_of(schedule.tick_of(last)), first_row, last_row,
      schedule.order().cut(along.col).lane_at(start.col));
}

std::string engine_names(const SeriesTotals& totals) {
  std::vector<std::string_view> names;
  for (const EngineKind engine : totals.engines) names.push_back(kEngineNames[engine]);
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, "+"));
}

}  // namespace systolic
