#include "report/json_report.hpp"

#include <nlohmann/json.hpp>

#include "report/summary.hpp"

namespace systolic {
namespace {

using Json = nlohmann::ordered_json;

void add_semiring(Json& report, const Semiring& semiring) {
  report["semiring"] = semiring.operators().name();
  report["dtype"] = kDTypeNames[semiring.dtype()];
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
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string json_report(const Problem& problem, const ProductResult& result) {
  Json report{{"schema", kReportSchema}, {"engine", kEngineNames[result.engine]}};
  add_semiring(report, problem.semiring());
  report["m"] = problem.shape().m;
  report["k"] = problem.shape().k;
  report["n"] = problem.shape().n;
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

}  // namespace systolic
