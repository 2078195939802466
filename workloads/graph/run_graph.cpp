#include "workloads/graph/run_graph.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "workloads/graph/algorithms.hpp"
#include "workloads/graph/routes.hpp"

namespace systolic {
namespace {

using enum GraphAlgorithm;

bool uses_weights(GraphAlgorithm algorithm) {
  return algorithm == kApsp || algorithm == kSssp || algorithm == kWidest;
}

std::optional<Index> choose_source(const GraphOptions& job) {
  const std::string_view name = kGraphAlgorithmNames[job.algorithm];
  const bool has_source = job.algorithm == kSssp || job.algorithm == kBfs;
  if (job.route && !has_source && job.algorithm != kApsp) {
    throw InputError(
        fmt::format("{} finds no shortest routes; use ‹path› with apsp, sssp or bfs", name));
  }
  if (job.source && !has_source) {
    throw InputError(fmt::format("{} has no source; use ‹source› with sssp or bfs", name));
  }
  if (job.source && job.route && *job.source != job.route->first) {
    throw InputError("‹path› must start at the ‹source›; make them agree, or drop ‹source›");
  }
  if (has_source && !job.source && !job.route) {
    throw InputError(fmt::format("{} needs a vertex to start from, as in ‹source=0›", name));
  }
  return job.route ? job.route->first : job.source;
}

Matrix compute(const GraphOptions& job, const Graph& graph, Index source, ProductSeries& series) {
  const DType pattern = job.graph.dtype.value_or(DType::kBool);
  // clang-format off
  switch (job.algorithm) {
    case kApsp: return all_pairs_distances(graph, series);
    case kSssp: return transposed(distances_from(graph, source, series));
    case kBfs: return transposed(levels_from(graph, source, pattern, series));
    case kClosure: return transitive_closure(graph, pattern, series);
    case kWidest: return widest_paths(graph, series);
    case kComponents: return transposed(component_labels(graph, false, pattern, series));
    case kScc: return transposed(component_labels(graph, true, pattern, series));
    case kTriangles: break;
  }
  // clang-format on
  const Index triangles = count_triangles(graph, job.graph.dtype.value_or(DType::kInt8), series);
  return {DType::kInt64, 1, 1, to_word(triangles)};
}

/// So that a sparse format leaves them out, and the result reads back as the graph that it is.
void mark_unreachable_absent(GraphAlgorithm algorithm, Matrix& pairs) {
  if (algorithm != kApsp && algorithm != kClosure && algorithm != kWidest) return;
  const double unreachable = algorithm == kApsp ? HUGE_VAL : algorithm == kWidest ? -HUGE_VAL : 0;
  const Word none = convert_number(unreachable, {{pairs.dtype(), true}}).value();
  for (Index from = 0; from < pairs.rows(); ++from) {
    for (Index to = 0; to < pairs.cols(); ++to) {
      if (pairs.word({from, to}) == none) pairs.set_present({from, to}, false);
    }
  }
}

/// A row of distances in which each is exactly the last one plus an edge.
Matrix distances_for_route(const GraphOptions& job, const Graph& graph, const Matrix& values,
                           ProductSeries& series) {
  const Index from = job.route->first;
  if (job.algorithm != kApsp) return transposed(values);
  // Squaring adds floats in another order than a walk along the route does.
  if (is_float(values.dtype())) return distances_from(graph, from, series);
  Matrix row(values.dtype(), 1, values.cols());
  for (Index to = 0; to < values.cols(); ++to) row.set_word({0, to}, values.word({from, to}));
  return row;
}

}  // namespace

GraphResult run_graph(const GraphOptions& job, const Messages& messages) {
  const std::optional<Index> source = choose_source(job);
  job.machine.hardware.validate();
  GraphSource file = job.graph;
  if (!uses_weights(job.algorithm)) file.dtype.reset();
  const Graph graph = load_graph(file, job.algorithm == kWidest ? Operator::kMax : Operator::kMin,
                                 messages, uses_weights(job.algorithm));
  if (job.route) {
    check_vertex(graph, job.route->first);
    check_vertex(graph, job.route->second);
  }

  ProductSeries series(job.machine, messages);
  GraphResult result{compute(job, graph, source.value_or(0), series)};
  result.integer_infinities = is_integer(result.values.dtype());
  if (job.route) {
    result.route = trace_route(graph, distances_for_route(job, graph, result.values, series),
                               job.route->first, job.route->second, job.algorithm == kBfs);
  }
  mark_unreachable_absent(job.algorithm, result.values);
  result.vertices = graph.vertices();
  result.edges = graph.count_edges();
  result.totals = series.totals();
  return result;
}

}  // namespace systolic
