#include "report/json_report.hpp"

#include <nlohmann/json.hpp>

#include "report/comparison_table.hpp"
#include "report/summary.hpp"

namespace systolic {
namespace {

using Json = nlohmann::ordered_json;

void add_semiring(Json& report, const Semiring& semiring) {
  report["semiring"] = semiring.operators().name();
  report["dtype"] = kDTypeNames[semiring.dtype()];
}

void add_problem(Json& report, const Problem& problem) {
  add_semiring(report, problem.semiring());
  report["m"] = problem.shape().m;
  report["k"] = problem.shape().k;
  report["n"] = problem.shape().n;
}

Json json_of(const gpu::Device& device) {
  return {{"name", device.name},
          {"kind", gpu::kDeviceKindNames[device.kind]},
          {"driver", device.driver}};
}

Json json_of(const gpu::Run& run) {
  return {{"kernel", run.kernel},
          {"tuned", run.tuned},
          {"chunks", run.chunks},
          {"launches", run.timing.launches},
          {"kernel_seconds", run.timing.kernel_seconds},
          {"transfer_seconds", run.timing.transfer_seconds},
          {"compile_seconds", run.timing.compile_seconds}};
}

void add_device_run(Json& report, const DeviceRun& device_run) {
  report["device"] = json_of(device_run.device);
  report["opencl"] = json_of(device_run.run);
}

Json json_of(const Comparison& comparison, const BackendRun& backend) {
  Json row{{"backend", backend.name}, {"agreement", agreement(comparison, backend)}};
  if (backend.skipped) {
    row["reason"] = *backend.skipped;
    return row;
  }
  if (backend.difference) row["difference"] = *backend.difference;
  row["seconds"] = backend.seconds;
  row["macs_per_second"] = comparison.rate(backend.seconds);
  if (backend.device_run) row["opencl"] = json_of(*backend.device_run);
  return row;
}

std::string text_of(const Json& report) {
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void add_hardware(Json& report, const Schedule& schedule) {
  report["dataflow"] = kDataflowNames[schedule.mode().dataflow];
  report["readout"] = kReadoutNames[schedule.mode().readout];
  report["overlap"] = schedule.overlap();
  report["array"] = {{"rows", schedule.array().rows}, {"cols", schedule.array().cols}};
}

void add_counts(Json& report, const Counts& counts, double utilization) {
  const auto& [ticks, sram, macs] = counts;
  report["ticks"] = {{"total", ticks.total()},
                     {"load", ticks.load},
                     {"compute", ticks.compute},
                     {"drain", ticks.drain},
                     {"stall", ticks.stall}};
  report["macs"] = macs.total;
  report["zero_operand_macs"] = macs.with_zero_operand;
  report["utilization"] = utilization;
  report["sram"] = {{"a_reads", sram.a_reads},
                    {"b_reads", sram.b_reads},
                    {"c_writes", sram.c_writes},
                    {"c_reads", sram.c_reads}};
}

std::string finish(Json& report, bool overflow, const CheckResults& checks, double seconds) {
  report["overflow"] = overflow;
  report["checks"] = Json::object();
  for (const auto& [check, difference] : checks) {
    report["checks"][std::string(kCheckNames[check])] = !difference.has_value();
  }
  report["seconds"] = seconds;
  return text_of(report);
}

}  // namespace

std::string json_report(const Problem& problem, const ProductResult& result) {
  Json report{{"schema", kReportSchema}, {"engine", kEngineNames[result.engine]}};
  add_problem(report, problem);
  if (result.device_run) add_device_run(report, *result.device_run);
  if (const auto& array = result.array) {
    add_hardware(report, array->schedule);
    report["folds"] = array->schedule.folds();
    report["mapping_efficiency"] = mapping_efficiency(array->schedule);
    report["complete"] = array->complete();
    add_counts(report, array->counts, array->utilization());
  }
  return finish(report, result.overflow.has_value(), result.checks, result.seconds);
}

std::string json_report(const GraphJob& job, const GraphResult& result) {
  const SeriesTotals& totals = result.totals;
  Json report{{"schema", kReportSchema},     {"algorithm", kGraphAlgorithmNames[job.algorithm]},
              {"vertices", result.vertices}, {"edges", result.edges},
              {"products", totals.products}, {"engine", engine_names(totals)}};
  if (totals.semiring) add_semiring(report, *totals.semiring);
  if (totals.schedule) add_hardware(report, *totals.schedule);
  if (job.machine.engine != EngineKind::kOpencl)
    add_counts(report, totals.counts, totals.utilization());
  if (result.route) report["path"] = *result.route;
  return finish(report, totals.overflow, totals.checks, totals.seconds);
}

std::string json_report(const ToolkitJob& job, const ToolkitResult& result) {
  Json report{{"schema", kReportSchema},
              {"operation", kToolkitOperationNames[job.operation]},
              {"engine", kEngineNames[EngineKind::kOpencl]}};
  add_semiring(report, result.semiring);
  add_device_run(report, result.device_run);
  return finish(report, result.overflow.has_value(), result.checks, result.seconds);
}

std::string json_report(const Problem& problem, const Comparison& comparison) {
  Json report{{"schema", kReportSchema}};
  add_problem(report, problem);
  report["agree"] = comparison.all_agree();
  report["overflow"] = comparison.overflow.has_value();
  Json modelled{{"clock_mhz", comparison.clock_mhz},
                {"seconds", comparison.modelled_seconds()},
                {"macs_per_second", comparison.rate(comparison.modelled_seconds())}};
  add_hardware(modelled, comparison.array.schedule);
  add_counts(modelled, comparison.array.counts, comparison.array.utilization());
  report["modelled"] = modelled;
  if (comparison.device) report["device"] = json_of(*comparison.device);
  for (const BackendRun& backend : comparison.backends)
    report["measured"].push_back(json_of(comparison, backend));
  if (const auto& match = comparison.match) {
    report["matching_array"] = {{"backend", match->backend},
                                {"rows", match->side},
                                {"cols", match->side},
                                {"clock_mhz", match->clock_mhz}};
  }
  return text_of(report);
}

}  // namespace systolic
