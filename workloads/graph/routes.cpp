#include "workloads/graph/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <queue>

#include "base/error.hpp"

namespace systolic {
namespace {

constexpr Index kNoVertex = -1;

struct Edge {
  Index from;
  Index to;
  long double weight;  // Holds any int64 exactly.
};

std::vector<Edge> list_edges(const Graph& graph) {
  std::vector<Edge> edges;
  for (Index from = 0; from < graph.vertices(); ++from) {
    for (Index to = 0; to < graph.vertices(); ++to) {
      if (!graph.has_edge(from, to)) continue;
      const Word word = graph.weights.word({from, to});
      const bool is_int64 = graph.weights.dtype() == DType::kInt64;
      edges.push_back({from, to,
                       is_int64 ? static_cast<long double>(from_word<std::int64_t>(word))
                                : to_double(word, graph.encoding())});
    }
  }
  return edges;
}

/// Bellman-Ford with predecessors. A vertex on a negative closed walk need not be on a negative
/// cycle, but every cycle of predecessors is one.
std::vector<Index> find_negative_cycle(const Graph& graph, Index source) {
  const std::vector<Edge> edges = list_edges(graph);
  std::vector<long double> distance(graph.vertices(), HUGE_VALL);
  std::vector<Index> previous(graph.vertices(), kNoVertex);
  distance[source] = 0;
  Index improved = kNoVertex;
  for (Index round = 0; round < graph.vertices(); ++round) {
    improved = kNoVertex;
    for (const Edge& edge : edges) {
      if (!(distance[edge.from] + edge.weight < distance[edge.to])) continue;
      distance[edge.to] = distance[edge.from] + edge.weight;
      previous[edge.to] = edge.from;
      improved = edge.to;
    }
    if (improved == kNoVertex) return {};
  }
  for (Index step = 0; step < graph.vertices() && improved != kNoVertex; ++step) {
    improved = previous[improved];
  }
  if (improved == kNoVertex) return {};
  std::vector<Index> cycle{improved};
  while (previous[cycle.back()] != improved) cycle.push_back(previous[cycle.back()]);
  std::ranges::reverse(cycle);
  std::rotate(cycle.begin(), std::ranges::min_element(cycle), cycle.end());
  return cycle;
}

}  // namespace

void check_vertex(const Graph& graph, Index vertex) {
  if (vertex >= 0 && vertex < graph.vertices()) return;
  throw InputError(fmt::format("there is no vertex {}: the graph has {}, numbered from 0", vertex,
                               graph.vertices()));
}

std::vector<Index> trace_route(const Graph& graph, const Matrix& distances, Index from, Index to,
                               bool by_hops) {
  const Semiring semiring({Operator::kMin, Operator::kPlus}, distances.dtype());
  const auto is_tight = [&](Index u, Index v) {
    const Word weight = by_hops ? 1 : graph.weights.word({u, v});
    const Word through = semiring.multiply(distances.word({0, u}), weight);
    return convert_number(through, semiring.sum_encoding(), semiring.value_rules()) ==
           distances.word({0, v});
  };
  // Breadth first over the edges that shortest routes use, so zero-weight cycles cannot trap it.
  std::vector<Index> previous(graph.vertices(), kNoVertex);
  std::queue<Index> waiting;
  previous[from] = from;
  for (waiting.push(from); !waiting.empty(); waiting.pop()) {
    const Index u = waiting.front();
    for (Index v = 0; v < graph.vertices(); ++v) {
      if (previous[v] != kNoVertex || !graph.has_edge(u, v) || !is_tight(u, v)) continue;
      previous[v] = u;
      waiting.push(v);
    }
  }
  if (previous[to] == kNoVertex) return {};
  std::vector<Index> route{to};
  while (route.back() != from) route.push_back(previous[route.back()]);
  std::ranges::reverse(route);
  return route;
}

void refuse_negative_cycle(const Graph& graph, Index source, Index suspect) {
  std::vector<Index> cycle = find_negative_cycle(graph, source);
  if (cycle.empty()) {
    throw InputError(fmt::format(
        "the distance to vertex {} falls without end in {}, by a negative cycle that comes from "
        "rounding or by a weight near -inf; use whole-number weights or a wider ‹dtype›",
        suspect, kDTypeNames[graph.weights.dtype()]));
  }
  constexpr std::size_t kMostShown = 12;
  const Index first = cycle.front();
  const bool is_long = cycle.size() > kMostShown;
  cycle.resize(std::min(cycle.size(), kMostShown));
  throw InputError(fmt::format(
      "vertex {} is on a negative cycle ({}{} -> {}), so there are no shortest paths; raise a "
      "weight on it or remove an edge",
      first, fmt::join(cycle, " -> "), is_long ? " -> ..." : "", first));
}

}  // namespace systolic
