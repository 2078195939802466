#include "report/summary.hpp"

#include <fmt/format.h>

#include "report/wording.hpp"

namespace systolic {
namespace {

std::string line(std::string_view label, std::string_view text) {
  return fmt::format("{:<8}{}\n", label, text);
}

std::string where_time_went(const TickCounts& ticks) {
  std::vector<std::string> parts;
  for (const auto& [count, name] : {std::pair{ticks.load, "load"},
                                    {ticks.compute, "compute"},
                                    {ticks.drain, "drain"},
                                    {ticks.stall, "stall"}}) {
    if (count == 0) continue;
    const double share = static_cast<double>(count) / static_cast<double>(ticks.total());
    parts.push_back(fmt::format("{} {} ({})", count, name, percent(share)));
  }
  return fmt::format("{}{}{}", counted(ticks.total(), "tick"), parts.empty() ? "" : ": ",
                     fmt::join(parts, ", "));
}

std::string work_lines(const Counts& counts, double utilization) {
  return line("work", fmt::format("{}, {} with a zero operand; utilization {}",
                                  counted(counts.macs.total, "MAC"), counts.macs.with_zero_operand,
                                  percent(utilization))) +
         line("sram",
              fmt::format("reads of A {}, of B {}, of C {}; writes of C {}", counts.sram.a_reads,
                          counts.sram.b_reads, counts.sram.c_reads, counts.sram.c_writes));
}

std::string array_lines(const ArrayRun& run) {
  const Schedule& schedule = run.schedule;
  std::string time = where_time_went(run.counts.ticks);
  if (!run.complete()) {
    time += fmt::format("; stopped early, the whole product takes {}", schedule.total_ticks());
  } else if (schedule.folds() > 0) {
    time += fmt::format("; of compute, {} fill and empty the array",
                        run.counts.ticks.compute - schedule.folds() * schedule.extent().step);
  }
  return line("array", fmt::format("{}; {}, mapping efficiency {}", describe(schedule),
                                   counted(schedule.folds(), "fold"),
                                   percent(mapping_efficiency(schedule)))) +
         line("time", time) + work_lines(run.counts, run.utilization());
}

std::string device_lines(const DeviceRun& device_run) {
  const gpu::Run& run = device_run.run;
  return line("device", describe(device_run.device)) +
         line("kernel", fmt::format("{}{}, {}", run.kernel, run.tuned ? " (tuned)" : "",
                                    counted(run.chunks, "chunk"))) +
         line("time", fmt::format("kernels {}, transfers {}, compiling {}",
                                  format_seconds(run.timing.kernel_seconds),
                                  format_seconds(run.timing.transfer_seconds),
                                  format_seconds(run.timing.compile_seconds)));
}

std::string closing_lines(std::string_view engine, double seconds, const CheckResults& checks) {
  std::vector<std::string> verdicts;
  for (const auto& [check, difference] : checks) {
    verdicts.push_back(
        fmt::format("{} {}", kCheckNames[check], difference ? "DISAGREES" : "agrees"));
  }
  return line("engine", fmt::format("{}, in {}", engine, format_seconds(seconds))) +
         line("checks", verdicts.empty() ? "none" : fmt::format("{}", fmt::join(verdicts, ", ")));
}

}  // namespace

std::string summary(const Problem& problem, const ProductResult& result) {
  return line("product", describe(problem)) +
         (result.device_run ? device_lines(*result.device_run) : "") +
         (result.array ? array_lines(*result.array) : "") +
         closing_lines(kEngineNames[result.engine], result.seconds, result.checks);
}

std::string summary(const GraphJob& job, const GraphResult& result) {
  const SeriesTotals& totals = result.totals;
  std::string text = line(
      "graph", fmt::format("{} on {} vertices and {}: {}{}", kGraphAlgorithmNames[job.algorithm],
                           result.vertices, counted(result.edges, "directed edge"),
                           counted(totals.products, "product"),
                           totals.semiring ? ", " + describe(*totals.semiring) : ""));
  if (totals.schedule) {
    text += line("array", describe(*totals.schedule)) +
            line("time", where_time_went(totals.counts.ticks)) +
            work_lines(totals.counts, totals.utilization());
  }
  return text + closing_lines(engine_names(totals), totals.seconds, totals.checks);
}

std::string summary(const ToolkitJob& job, const ToolkitResult& result) {
  return line(kToolkitOperationNames[job.operation],
              fmt::format("a {}x{} result in {}", result.values.rows(), result.values.cols(),
                          kDTypeNames[result.values.dtype()])) +
         device_lines(result.device_run) + closing_lines("opencl", result.seconds, result.checks);
}

std::string overflow_warning(const Semiring& semiring, Element output) {
  return overflow_warning(semiring, fmt::format("C[{}][{}]", output.row, output.col));
}

std::string overflow_warning(const Semiring& semiring, std::string_view where) {
  const DType sums = semiring.sum_encoding().dtype;
  return fmt::format("overflow: {} {} in {} and is not the exact value; try --dtype {}", where,
                     semiring.integer_infinities() ? "saturated" : "wrapped", kDTypeNames[sums],
                     sums == DType::kInt64 ? "float64" : "int64");
}

std::string engine_names(const SeriesTotals& totals) {
  std::vector<std::string_view> names;
  for (const EngineKind engine : totals.engines) names.push_back(kEngineNames[engine]);
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, "+"));
}

}  // namespace systolic
