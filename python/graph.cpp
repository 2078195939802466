#include "base/error.hpp"
#include "python/arrays.hpp"
#include "python/bindings.hpp"
#include "python/call.hpp"
#include "python/settings.hpp"
#include "report/json_report.hpp"
#include "report/page/page.hpp"
#include "report/summary.hpp"

namespace systolic::python {
namespace {

std::pair<Index, Index> parse_route(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) throw InputError("give two vertices, as in path=(0, 5)");
  constexpr Index kMost = std::numeric_limits<Index>::max();
  return {Settings::parse_bounded(text.substr(0, comma), 0, kMost),
          Settings::parse_bounded(text.substr(comma + 1), 0, kMost)};
}

void read_file_settings(Settings& settings, GraphSource& graph) {
  constexpr EnumNames<bool, 2> kMarkIsComma{"decimal mark", {"point", "comma"}};
  settings.text("file", graph.path);
  settings.choice("format", kGraphLayoutNames, graph.layout);
  settings.flag("header", graph.text.header);
  settings.flag("labels", graph.text.labels);
  settings.choice("decimal", kMarkIsComma, graph.text.decimal_comma);
  settings.text("empty", graph.text.empty_cell);
}

/// Without a matrix, the settings name a file.
GraphOptions read_graph_job(nb::handle matrix, Settings settings, const Messages& messages) {
  GraphOptions job;
  settings.choice("algorithm", kGraphAlgorithmNames, job.algorithm);
  settings.count("source", job.source);
  settings.read("path", [&](const std::string& text) { job.route = parse_route(text); });
  settings.flag("undirected", job.graph.undirected);
  settings.flag("zero-edges", job.graph.zeros_are_edges);
  settings.choice("dtype", kDTypeNames, job.graph.dtype);
  if (matrix.is_none()) {
    read_file_settings(settings, job.graph);
  } else {
    job.graph.path = "the graph";
    job.graph.matrix = std::make_shared<ArrayFile>(matrix);
  }
  read_hardware_settings(settings, job.machine, messages);
  read_engine_settings(settings, job.machine);
  settings.finish("graph");
  return job;
}

nb::dict graph(nb::handle matrix, const nb::dict& settings) {
  Remarks remarks;
  const Messages messages = remarks.messages();
  const GraphOptions job = read_graph_job(matrix, Settings(settings), messages);
  GraphResult result = without_gil([&] { return run_graph(job, messages); });
  if (result.totals.overflow) {
    messages.warn(overflow_warning(*result.totals.semiring, "a path's value"));
  }
  remarks.add_checks(result.totals.checks);
  nb::dict outcome = remarks.outcome();
  outcome["report"] = to_str(json_report(job, result));
  outcome["summary"] = to_str(summary(job, result));
  outcome["page"] = to_str(without_gil([&] { return html_page(job, result); }));
  add_values(outcome, std::move(result.values), result.integer_infinities);
  return outcome;
}

}  // namespace

void define_graph(nb::module_& module) {
  module.def("graph", graph, nb::arg("matrix").none(), nb::arg("settings"));
}

}  // namespace systolic::python
