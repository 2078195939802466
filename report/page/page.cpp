#include "report/page/page.hpp"

#include <fmt/format.h>

#include "report/json_report.hpp"
#include "report/network_summary.hpp"
#include "report/page/document.hpp"
#include "report/page/mapping_data.hpp"
#include "report/page/overview_data.hpp"
#include "report/page/recording_data.hpp"
#include "report/page/selection.hpp"
#include "report/summary.hpp"

namespace systolic {
namespace {

using page::Json;

/// Counts that a JavaScript number would round become strings.
void keep_counts_exact(Json& json) {
  if (json.is_structured()) {
    for (Json& part : json) keep_counts_exact(part);
  } else if (json.is_number_unsigned() && json.get<Word>() >= Word{1} << 53) {
    json = json.dump();
  }
}

/// What every page has. Its figures are the JSON report's, so the two cannot differ.
Json begin_page(std::string_view view, std::string_view source, const std::string& report) {
  Json data{{"view", view},
            {"source", source},
            {"report", Json::parse(report)},
            {"warnings", Json::array()}};
  keep_counts_exact(data["report"]);
  return data;
}

std::string end_page(const Json& data) {
  return page::document(data.dump(-1, ' ', false, Json::error_handler_t::replace));
}

void warn_of_difference(Json& data, std::string_view who, const std::optional<std::string>& what) {
  if (what) data["warnings"].push_back(fmt::format("{} disagrees: {}", who, *what));
}

void warn_of_checks(Json& data, const CheckResults& checks) {
  for (const auto& [check, difference] : checks) {
    warn_of_difference(data, kCheckNames[check], difference);
  }
}

void warn_of_overflow(Json& data, const Problem& problem, std::optional<Element> output) {
  if (output) data["warnings"].push_back(overflow_warning(problem.semiring(), *output));
}

void add_picture(Json& data, const Matrix& matrix, Encoding encoding) {
  if (matrix.size() > 0) data["picture"] = page::block_means(matrix, encoding, page::kHeatMapSide);
}

void add_mapping(Json& data, const MemoryModel& model) {
  if (model.program() && (model.tiling() || !model.system().is_ideal())) {
    data["mapping"] = page::mapping_data(model);
  }
}

bool holds_whole_run(const Recording& recording, const ArrayRun& run) {
  return recording.window.ticks == Range{0, run.counts.ticks.total() + 1} &&
         recording.window.pes == PeWindow::whole(run.schedule.array());
}

}  // namespace

std::string html_page(const Problem& problem, const ProductResult& result,
                      const Recording* recording, std::string_view source) {
  Json data = begin_page("run", source, json_report(problem, result));
  warn_of_checks(data, result.checks);
  warn_of_overflow(data, problem, result.overflow);
  data["writesBack"] = result.masked_or_accumulated;

  const bool has_ticks = result.array && result.array->schedule.folds() > 0;
  const bool plays = has_ticks && recording != nullptr && !recording->frames.empty();
  const auto [i, s, j] =
      plays ? page::recorded_terms(*recording, result.array->schedule) : page::TermRanges{};
  const Encoding operands = problem.semiring().operand_encoding();
  const Encoding sums = problem.semiring().sum_encoding();
  const page::Crop outputs = page::choose_crop(result.c, {i, j});
  page::ValueTable values;
  data["a"] = matrix_data(problem.a(), operands, page::choose_crop(problem.a(), {i, s}), values);
  data["b"] = matrix_data(problem.b(), operands, page::choose_crop(problem.b(), {s, j}), values);
  data["c"] = matrix_data(result.c, sums, outputs, values);

  const bool plays_all = plays && holds_whole_run(*recording, *result.array);
  if (!plays_all) add_picture(data, result.c, sums);
  if (has_ticks) {
    add_mapping(data, *result.array->memory);
    const EdgeStreams streams(problem, result.array->schedule);
    if (plays) {
      data["recording"] = page::recording_data(*recording, streams, values);
      data["recording"]["finishingTicks"] = finishing_ticks(streams.schedule(), outputs);
    }
    if (!plays_all && result.array->counts.ticks.total() > 0) {
      data["overview"] = page::overview_data(
          overview_of(streams, *result.array, page::kHeatMapSide), *result.array);
    }
  }
  data["values"] = values.json();
  return end_page(data);
}

std::string html_page(const Problem& problem, const CompareResult& comparison,
                      std::string_view source) {
  Json data = begin_page("compare", source, json_report(problem, comparison));
  warn_of_overflow(data, problem, comparison.overflow);
  for (const BackendRun& backend : comparison.backends) {
    warn_of_difference(data, backend.name, backend.difference);
  }
  add_mapping(data, *comparison.array.memory);
  return end_page(data);
}

std::string html_page(const GraphOptions& job, const GraphResult& result, std::string_view source) {
  Json data = begin_page("graph", source, json_report(job, result));
  warn_of_checks(data, result.totals.checks);
  if (result.totals.overflow && result.totals.semiring) {
    data["warnings"].push_back(overflow_warning(*result.totals.semiring, "a path's value"));
  }
  const Encoding encoding{result.values.dtype(), result.integer_infinities};
  page::ValueTable values;
  data["result"] = matrix_data(result.values, encoding, page::choose_crop(result.values), values,
                               /*marks_absent=*/false);
  if (result.values.cols() > 1) add_picture(data, result.values, encoding);
  data["values"] = values.json();
  return end_page(data);
}

std::string html_page(const NetworkResult& result, std::string_view source) {
  Json data = begin_page("net", source, json_report(page::select_layers(result)));
  for (const auto& [check, difference] : result.checks()) {
    warn_of_difference(data, check, difference);
  }
  const auto overflowing = std::ranges::find_if(result.layers, [](const LayerResult& entry) {
    return entry.values && entry.values->overflow;
  });
  if (overflowing != result.layers.end()) {
    data["warnings"].push_back(overflow_warning({{}, result.options.dtype},
                                                "an output of " + quote(overflowing->layer.name)));
  }
  data["count"] = result.layers.size();
  data["bottleneck"] = describe_bottleneck(result.total, result.options);
  for (const std::string_view cause : kBottleneckNames.names) {
    data["causes"][std::string(cause)] = result.total.ticks_due_to(kBottleneckNames.parse(cause));
  }
  return end_page(data);
}

std::string html_page(const SweepResult& result, std::string_view source) {
  Json data = begin_page("sweep", source, json_report(page::select_designs(result)));
  data["count"] = result.designs.size();
  data["front"] = std::ranges::count(result.designs, true, &DesignResult::pareto);
  if (const auto dram = result.options.network.machine.memory.dram)
    data["dram"] = kDramNames[*dram];
  return end_page(data);
}

}  // namespace systolic
