#include "workloads/graph/settings.hpp"

#include "base/error.hpp"
#include "workloads/product/settings.hpp"

namespace systolic {
namespace {

std::pair<Index, Index> parse_route_ends(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) throw InputError("give two vertices, the start first");
  return {parse_count_within(text.substr(0, comma)), parse_count_within(text.substr(comma + 1))};
}

}  // namespace

Settings graph_settings(GraphOptions& job, const Messages& messages) {
  GraphSource& graph = job.graph;
  return Settings(
             "Graph",
             {count_setting("source",
                            "The vertex that sssp and bfs start from; vertices count from 0",
                            job.source),
              parsed_setting(
                  "path", "U V",
                  "Print a shortest route from U to V in place of the distances (apsp, sssp, bfs)",
                  job.route, parse_route_ends),
              switch_setting("undirected", "Every edge goes both ways", graph.undirected),
              parsed_setting(
                  "zero-edges", "yes|no",
                  "Whether a 0 is an edge (default: no in a dense matrix without inf, else yes)",
                  graph.zeros_are_edges, parse_yes_or_no),
              dtype_setting(graph.dtype)}) +
         machine_settings(job.machine, messages);
}

Settings graph_file_settings(GraphSource& graph, const Messages& messages) {
  return (Settings(
              "Graph",
              {choice_setting("format", "How to read a text file; by default its shape decides",
                              kGraphLayoutNames, graph.layout),
               text_setting(
                   "weight", "NAME",
                   "The heading, or NetworkX key, of an edge list's weights; or none, for all 1",
                   graph.weight)}) +
          text_settings({&graph.text}))
      .then([&graph, messages](const Settings& given) {
        warn_unless_text(given, {graph.path}, messages);
      });
}

}  // namespace systolic
