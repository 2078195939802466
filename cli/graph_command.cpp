#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "report/json_report.hpp"
#include "report/page/page.hpp"
#include "report/summary.hpp"
#include "workloads/graph/settings.hpp"

namespace systolic::cli {
namespace {

void add_graph_flags(Command& command, GraphOptions& job, const Messages& messages) {
  command.choice("algorithm", "What to compute", kGraphAlgorithmNames, job.algorithm,
                 /*required=*/true);
  command.option(
      "file", "FILE", "Matrix Market, an edge list of \"u v [weight]\", or a dense matrix",
      [&job](const std::string& path) { job.graph.path = path; }, /*required=*/true);
  command.add(graph_file_settings(job.graph, messages) + graph_settings(job, messages));
}

void print_route(const GraphOptions& job, const std::vector<Index>& route, Console& console) {
  if (route.empty()) {
    return console.warn(
        fmt::format("there is no route from {} to {}", job.route->first, job.route->second));
  }
  console.clear_progress();
  print_result(fmt::format("{}\n", fmt::join(route, ",")));
}

}  // namespace

void define_graph(Command program, Console& console) {
  const auto job = std::make_shared<GraphOptions>();
  const auto outputs = std::make_shared<Outputs>(console);
  Command command = program.add_command("graph", "Run a graph algorithm as semiring products");
  add_graph_flags(command, *job, console.messages());
  outputs->add_to(command);
  outputs->add_page_flag(command);
  command.examples(
      "  systolic-sim graph apsp roads.edges --undirected --array 32x32\n"
      "  systolic-sim graph sssp roads.edges --path 0 5\n"
      "  systolic-sim graph triangles friends.mtx --report cost.json");
  command.on_run([job, outputs, &console] {
    outputs->spare_files_of(job->machine);
    outputs->open({job->graph.path});
    job->machine.progress = console.progress();
    const GraphResult result = run_graph(*job, console.messages());
    if (!result.route || outputs->result_goes_to_file()) {
      outputs->write_result(result.values, result.integer_infinities);
    }
    if (result.route) print_route(*job, *result.route, console);
    outputs->write_report([&] { return json_report(*job, result); });
    outputs->write_page([&] { return html_page(*job, result, file_names({job->graph.path})); });
    if (result.totals.overflow)
      console.warn(overflow_warning(*result.totals.semiring, "a path's value"));
    return outputs->finish(summary(*job, result), result.totals.checks);
  });
}

}  // namespace systolic::cli
