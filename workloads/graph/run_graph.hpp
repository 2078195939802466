#pragma once

#include "workloads/graph/graph.hpp"
#include "workloads/graph/product_series.hpp"

namespace systolic {

enum class GraphAlgorithm : std::uint8_t {
  kApsp,
  kSssp,
  kBfs,
  kClosure,
  kWidest,
  kComponents,
  kScc,
  kTriangles
};
inline constexpr EnumNames<GraphAlgorithm, 8> kGraphAlgorithmNames{
    "algorithm", {"apsp", "sssp", "bfs", "closure", "widest", "components", "scc", "triangles"}};

struct GraphOptions {
  GraphAlgorithm algorithm = GraphAlgorithm::kApsp;
  GraphSource graph;
  std::optional<Index> source = std::nullopt;  ///< For `sssp` and `bfs`.
  /// The two ends of a shortest route to find, for `apsp`, `sssp` and `bfs`.
  std::optional<std::pair<Index, Index>> route = std::nullopt;
  Machine machine = {};
};

struct GraphResult {
  /// A matrix for all pairs, a column with a value a vertex, or one number.
  Matrix values;
  bool integer_infinities = false;
  /// If one was asked for; empty when the second vertex cannot be reached.
  std::optional<std::vector<Index>> route = std::nullopt;
  Index vertices = 0;
  Index edges = 0;
  SeriesTotals totals = {};
};

GraphResult run_graph(const GraphOptions& job, const Messages& messages = {});

/// The names of release 0.1.
using GraphJob = GraphOptions;
inline GraphResult run_graph_job(const GraphOptions& job, const Messages& messages = {}) {
  return run_graph(job, messages);
}

}  // namespace systolic
