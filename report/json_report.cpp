#include "report/json_report.hpp"

#include <nlohmann/json.hpp>

#include "base/setting_names.hpp"
#include "chip/memory_model.hpp"
#include "report/comparison_table.hpp"
#include "report/network_records.hpp"
#include "report/summary.hpp"
#include "report/wording.hpp"

namespace systolic {
namespace {

using Json = nlohmann::ordered_json;

void add_semiring(Json& report, const Semiring& semiring) {
  report["semiring"] = semiring.name();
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

Json json_of(const CompareResult& comparison, const BackendRun& backend) {
  Json row{{"backend", backend.name}, {"agreement", agreement(comparison, backend)}};
  if (backend.skipped) {
    row["reason"] = spelled(*backend.skipped);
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

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json json_of(const MemorySystem& memory) {
  const auto& sizes = memory.sram_bytes;
  return {{"sram_bytes", sizes ? Json{{"a", sizes->a}, {"b", sizes->b}, {"c", sizes->c}} : Json()},
          {"dram_bandwidth", or_null(memory.dram_bandwidth)},
          {"dram_latency", memory.dram_latency},
          {"dram", memory.dram ? kDramNames[*memory.dram] : "simple"},
          {"sram_banks", or_null(memory.sram_banks)}};
}

Json memory_of(const ArrayRun& run) {
  const MemoryModel& model = *run.memory;
  Json memory = json_of(model.system());
  memory["stall_free_bandwidth"] = or_null(run.headroom.stall_free_bandwidth);
  memory["stage_ticks"] = or_null(model.longest_stage());
  memory["timing"] = run.is_clocked ? "clocked" : "quick";
  memory["quick_ticks"] = model.total_ticks();
  memory["stalls"] = {{"first_fill", model.stalls().first_fill},
                      {"between_stages", model.stalls().between_stages},
                      {"last_write_back", model.stalls().last_write_back}};
  return memory;
}

Json json_of(const Record& record) {
  Json object;
  for (const auto& [name, field] : record) {
    object[std::string(name)] = std::visit(
        []<class Value>(const Value& value) {
          if constexpr (std::is_same_v<Value, std::monostate>) {
            return Json();
          } else {
            return Json(value);
          }
        },
        field);
  }
  return object;
}

void add_clock(Json& report, const Cost& cost, std::optional<double> clock_mhz) {
  if (!clock_mhz) return;
  report["clock_mhz"] = *clock_mhz;
  report["modelled_seconds"] = static_cast<double>(cost.counts.ticks.total()) / (*clock_mhz * 1e6);
}

void add_cost(Json& report, const Cost& cost) {
  const auto& [ticks, sram, macs] = cost.counts;
  report["ticks"] = {{"total", ticks.total()},
                     {"load", ticks.load},
                     {"compute", ticks.compute},
                     {"drain", ticks.drain},
                     {"stall", ticks.stall}};
  report["macs"] = macs.total;
  report["zero_operand_macs"] = macs.with_zero_operand;
  report["utilization"] = cost.utilization();
  report["sram"] = {{"a_reads", sram.a_reads},
                    {"b_reads", sram.b_reads},
                    {"c_writes", sram.c_writes},
                    {"c_reads", sram.c_reads}};
  report["dram"] = {{"a_read_bytes", cost.dram.a_read_bytes},
                    {"b_read_bytes", cost.dram.b_read_bytes},
                    {"c_write_bytes", cost.dram.c_write_bytes},
                    {"c_read_bytes", cost.dram.c_read_bytes}};
  report["register_moves"] = cost.register_moves;
  report["energy_pj"] = {{"total", cost.energy.total()},
                         {"macs", cost.energy.macs},
                         {"registers", cost.energy.registers},
                         {"sram", cost.energy.sram},
                         {"dram", cost.energy.dram}};
}

void add_mapping(Json& report, const std::string& mapping, const Headroom& headroom) {
  report["mapping"] = mapping;
  report["dram_lower_bound_bytes"] = headroom.traffic_lower_bound;
  if (headroom.ticks_under_best) report["ticks_under_best"] = *headroom.ticks_under_best;
}

void add_array_run(Json& report, const ArrayRun& run) {
  add_hardware(report, run.schedule);
  report["folds"] = run.schedule.folds();
  report["mapping_efficiency"] = mapping_efficiency(run.schedule);
  report["complete"] = run.complete();
  add_cost(report, run);
  add_mapping(report, run.memory->mapping_text(), run.headroom);
  if (!run.memory->system().is_ideal()) report["memory"] = memory_of(run);
}

void add_network_options(Json& report, const NetworkOptions& options) {
  report["dtype"] = kDTypeNames[options.dtype];
  report["readout"] = kReadoutNames[options.machine.hardware.readout];
  report["overlap"] = options.machine.hardware.overlap;
  report["objective"] =
      kObjectiveNames[options.machine.mapping.objective.value_or(Objective::kTicks)];
}

/// Writes `text_of(report)` with `rows` in place of its empty list `key`, a row at a time.
void write_with_rows(const Json& report, std::string_view key, std::size_t rows,
                     const std::function<Record(std::size_t)>& row_at, const TextSink& write) {
  const std::string text = text_of(report);
  const std::string opening = "\n  \"" + std::string(key) + "\": [";
  const std::size_t place = text.find(opening) + opening.size();
  write(text.substr(0, place));
  std::string indented;
  for (std::size_t index = 0; index < rows; ++index) {
    const std::string row = "\n" + text_of(json_of(row_at(index)));
    indented = index == 0 ? "" : ",";
    for (std::size_t start = 0; start + 1 < row.size();) {
      const std::size_t end = row.find('\n', start + 1);
      indented.append("\n    ").append(row, start + 1, end - start - 1);
      start = end;
    }
    write(indented);
  }
  write((rows == 0 ? "" : "\n  ") + text.substr(place));
}

template <class Result>
std::string whole_report(const Result& result) {
  std::string text;
  write_json_report(result, [&](std::string_view part) { text += part; });
  return text;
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
    add_array_run(report, *array);
    add_clock(report, *array, array->clock_mhz);
  }
  return finish(report, result.overflow.has_value(), result.checks, result.seconds);
}

std::string json_report(const GraphOptions& job, const GraphResult& result) {
  const SeriesTotals& totals = result.totals;
  Json report{{"schema", kReportSchema},     {"algorithm", kGraphAlgorithmNames[job.algorithm]},
              {"vertices", result.vertices}, {"edges", result.edges},
              {"products", totals.products}, {"engine", engine_names(totals)}};
  if (totals.semiring) add_semiring(report, *totals.semiring);
  if (totals.schedule) add_hardware(report, *totals.schedule);
  if (job.machine.engine != EngineKind::kOpencl) {
    add_cost(report, totals);
    add_mapping(report, describe_mappings(totals.mappings, job.machine), totals.headroom);
    add_clock(report, totals, job.machine.clock_mhz);
    if (!job.machine.memory.is_ideal()) report["memory"] = json_of(job.machine.memory);
  }
  if (result.route) report["path"] = *result.route;
  return finish(report, totals.overflow, totals.checks, totals.seconds);
}

std::string json_report(const ToolkitOptions& job, const ToolkitResult& result) {
  Json report{{"schema", kReportSchema},
              {"operation", kToolkitOperationNames[job.operation]},
              {"engine", kEngineNames[EngineKind::kOpencl]}};
  add_semiring(report, result.semiring);
  add_device_run(report, result.device_run);
  return finish(report, result.overflow.has_value(), result.checks, result.seconds);
}

std::string json_report(const Problem& problem, const CompareResult& comparison) {
  Json report{{"schema", kReportSchema}};
  add_problem(report, problem);
  report["agree"] = comparison.all_agree();
  report["overflow"] = comparison.overflow.has_value();
  Json modelled{{"clock_mhz", comparison.clock_mhz},
                {"seconds", comparison.modelled_seconds()},
                {"macs_per_second", comparison.rate(comparison.modelled_seconds())}};
  add_array_run(modelled, comparison.array);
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

std::string json_report(const NetworkResult& result) { return whole_report(result); }
std::string json_report(const SweepResult& result) { return whole_report(result); }

void write_json_report(const NetworkResult& result, const TextSink& write) {
  const NetworkOptions& options = result.options;
  const Machine& machine = options.machine;
  const ArraySize array = machine.hardware.array.value();
  const Roofline roofline = roofline_of(machine);
  Json report{{"schema", kReportSchema}};
  add_network_options(report, options);
  report["dataflow"] = options.best_dataflow ? "best" : kDataflowNames[machine.hardware.dataflow];
  report["array"] = {{"rows", array.rows}, {"cols", array.cols}};
  report["memory"] = json_of(machine.memory);
  report["memory"]["stall_free_bandwidth"] = or_null(result.total.stall_free_bandwidth);
  report["peak_tops"] = or_null(roofline.peak_tops);
  report["ridge_macs_per_byte"] = or_null(roofline.ridge);
  report["folds"] = result.total.folds;
  add_cost(report, result.total);
  add_mapping(report, describe_mappings({}, machine), result.headroom());
  if (!options.values || machine.engine == EngineKind::kOpencl)
    report["zero_operand_macs"] = nullptr;
  add_clock(report, result.total, machine.clock_mhz);
  report["bottleneck"] = kBottleneckNames[result.total.bottleneck(machine.memory)];
  report["checks"] = Json::object();
  for (const auto& [check, difference] : result.checks()) report["checks"][check] = !difference;
  if (options.values) {
    report["engine"] = kEngineNames[machine.engine];
    report["seed"] = options.seed;
    report["overflow"] = std::ranges::any_of(
        result.layers, [](const LayerResult& entry) { return entry.values.value().overflow; });
  }
  report["layers"] = Json::array();
  report["total"] = json_of(total_record(result));
  const auto row_at = [&](std::size_t at) { return layer_record(result.layers[at], options); };
  write_with_rows(report, "layers", result.layers.size(), row_at, write);
}

void write_json_report(const SweepResult& result, const TextSink& write) {
  const NetworkOptions& options = result.options.network;
  Json report{{"schema", kReportSchema}};
  add_network_options(report, options);
  report["shard"] = {{"index", result.options.shard.index}, {"count", result.options.shard.count}};
  report["mapping"] = describe_mappings({}, options.machine);
  const Json memory = json_of(options.machine.memory);
  for (const char* shared : {"dram", "sram_banks"}) report[shared] = memory[shared];
  report["skipped"] = result.skipped;
  report["seconds"] = result.seconds;
  report["designs"] = Json::array();
  const auto row_at = [&](std::size_t at) { return design_record(result.designs[at], options); };
  write_with_rows(report, "designs", result.designs.size(), row_at, write);
}

}  // namespace systolic
