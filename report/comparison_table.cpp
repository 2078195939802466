#include "report/comparison_table.hpp"

#include <fmt/format.h>

#include "base/csv_text.hpp"
#include "base/setting_names.hpp"
#include "report/summary_lines.hpp"
#include "report/wording.hpp"

namespace systolic {
namespace {

std::string modelled_section(const CompareResult& comparison) {
  const ArrayRun& array = comparison.array;
  return fmt::format(
             "Modelled: the array ({}) at {:g} MHz\n  {}, {}, {:.3g} GMAC/s, utilization {}\n",
             describe(array.schedule), comparison.clock_mhz,
             counted(array.counts.ticks.total(), "tick"),
             format_seconds(comparison.modelled_seconds()),
             comparison.rate(comparison.modelled_seconds()) / 1e9, percent(array.utilization())) +
         mapping_lines(array);
}

std::string measured_row(const CompareResult& comparison, const BackendRun& backend) {
  std::string row = fmt::format("  {:<18}{:<11}", backend.name, agreement(comparison, backend));
  if (backend.skipped) return row + spelled(*backend.skipped) + '\n';
  row += fmt::format("{:>10}{:>10.3g}", format_seconds(backend.seconds),
                     comparison.rate(backend.seconds) / 1e9);
  if (const auto& run = backend.device_run) {
    row += fmt::format("{:>11}{:>11}", format_seconds(run->timing.transfer_seconds),
                       format_seconds(run->timing.compile_seconds));
  }
  return row + '\n';
}

std::string match_sentence(const CompareResult& comparison) {
  if (!comparison.match) return "";
  const MatchingArray& match = *comparison.match;
  const std::string peer =
      fmt::format("this {}'s quickest kernel ({})", gpu::kDeviceKindNames[comparison.device->kind],
                  match.backend);
  if (!match.needs_faster_clock) {
    return fmt::format("\nA modelled {0}x{0} array at {1:g} MHz would match {2}.\n", match.side,
                       match.clock_mhz, peer);
  }
  return fmt::format(
      "\nNo array at {0:g} MHz would match {1}; a modelled {2}x{2} one would at {3:.4g} MHz.\n",
      comparison.clock_mhz, peer, match.side, match.clock_mhz);
}

}  // namespace

std::string_view agreement(const CompareResult& comparison, const BackendRun& backend) {
  if (&backend == &comparison.backends.front()) return "reference";
  return backend.skipped ? "skipped" : backend.difference ? "DISAGREES" : "agrees";
}

std::string comparison_table(const Problem& problem, const CompareResult& comparison) {
  std::string text = describe(problem) + "\n\n" + modelled_section(comparison);
  text += "\nMeasured: wall time of the simulators and Eigen; kernel time of OpenCL";
  if (comparison.device) text += "\n  OpenCL device: " + describe(*comparison.device);
  text += fmt::format("\n  {:<18}{:<11}{:>10}{:>10}{:>11}{:>11}\n", "backend", "result", "time",
                      "GMAC/s", "transfers", "compiling");
  for (const BackendRun& backend : comparison.backends) text += measured_row(comparison, backend);
  return text + match_sentence(comparison);
}

std::string comparison_csv(const CompareResult& comparison) {
  std::string text = fmt::format(
      "backend,basis,agreement,ticks,seconds,macs_per_second,transfer_seconds,compile_seconds,"
      "device_kind,remark\narray,modelled,,{},{},{},,,,{}\n",
      comparison.array.counts.ticks.total(), comparison.modelled_seconds(),
      comparison.rate(comparison.modelled_seconds()),
      csv_text(fmt::format("{} at {:g} MHz", describe(comparison.array.schedule),
                           comparison.clock_mhz)));
  for (const BackendRun& backend : comparison.backends) {
    const auto& run = backend.device_run;
    text += fmt::format(
        "{},measured,{},,{},{},{}\n", backend.name, agreement(comparison, backend),
        backend.skipped ? ","
                        : fmt::format("{},{}", backend.seconds, comparison.rate(backend.seconds)),
        run ? fmt::format("{},{},{}", run->timing.transfer_seconds, run->timing.compile_seconds,
                          gpu::kDeviceKindNames[comparison.device->kind])
            : ",,",
        csv_text(backend.skipped ? spelled(*backend.skipped)
                                 : backend.difference.value_or(run ? run->kernel : "")));
  }
  return text;
}

}  // namespace systolic
