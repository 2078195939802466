#include "workloads/graph/routes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <queue>
#include <tuple>

#include "base/error.hpp"

namespace systolic {
namespace {

constexpr Index kNoVertex = -1;

struct Edge {
  Index from;
  Index to;
  long double weight;  // Holds any int64 exactly.
};

/// Half a unit in the last place, as a share of the value.
long double rounding_error(DType dtype) {
  if (!is_float(dtype)) return 0;
  if (dtype == DType::kFloat64) return 0x1p-53L;
  if (dtype == DType::kFloat32) return 0x1p-24L;
  return dtype == DType::kFloat16 ? 0x1p-11L : 0x1p-8L;
}

/// Each weight is the largest that rounds to the stored one, so that a cycle of 0.1, 0.7 and -0.8
/// is not negative.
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
      long double& weight = edges.back().weight;
      if (std::isfinite(weight)) weight += std::abs(weight) * rounding_error(graph.weights.dtype());
    }
  }
  return edges;
}

/// Bellman-Ford with predecessors. A vertex on a negative closed walk need not be on a negative
/// cycle, but every cycle of predecessors is one.
std::vector<Index> find_negative_cycle(const Graph& graph, std::optional<Index> source) {
  const std::vector<Edge> edges = list_edges(graph);
  std::vector<long double> distance(graph.vertices(), source ? HUGE_VALL : 0);
  std::vector<Index> previous(graph.vertices(), kNoVertex);
  if (source) distance[*source] = 0;
  const bool rounds = is_float(graph.weights.dtype());
  Index improved = kNoVertex;
  for (Index round = 0; round < graph.vertices(); ++round) {
    improved = kNoVertex;
    for (const Edge& edge : edges) {
      long double through = distance[edge.from] + edge.weight;
      // Rounded up, so that the sums here make no negative cycle of their own.
      if (rounds && std::isfinite(through)) through += std::abs(through) * 0x1p-63L;
      if (!(through < distance[edge.to])) continue;
      distance[edge.to] = through;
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
  const auto distance_to = [&](Index vertex) {
    return to_double(distances.word({0, vertex}), semiring.operand_encoding());
  };
  // By how much an edge misses being on a shortest route. Rounding can leave none that misses by 0.
  const auto slack = [&](Index u, Index v) {
    const Word weight = by_hops ? 1 : graph.weights.word({u, v});
    const Word through = semiring.multiply(distances.word({0, u}), weight);
    if (convert_number(through, semiring.sum_encoding(), semiring.value_rules()) ==
        distances.word({0, v})) {
      return 0.0;
    }
    return std::fmax(to_double(through, semiring.sum_encoding()) - distance_to(v), 0x1p-1000);
  };
  // Dijkstra on the slack, and breadth first among equals, so zero-weight cycles cannot trap it.
  using Offer = std::tuple<double, Index, Index, Index>;  // Slack so far, turn, from, to.
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  std::vector<std::optional<double>> least(graph.vertices());
  std::vector<Index> previous(graph.vertices(), kNoVertex);
  Index turn = 0;
  for (offers.emplace(0, turn, from, from); !offers.empty();) {
    const auto [so_far, ignored, before, u] = offers.top();
    offers.pop();
    if (previous[u] != kNoVertex) continue;
    previous[u] = before;
    for (Index v = 0; v < graph.vertices(); ++v) {
      if (previous[v] != kNoVertex || !graph.has_edge(u, v)) continue;
      const double total = so_far + slack(u, v);
      if (least[v] && *least[v] <= total) continue;
      least[v] = total;
      offers.emplace(total, ++turn, u, v);
    }
  }
  if (previous[to] == kNoVertex) return {};
  std::vector<Index> route{to};
  while (route.back() != from) route.push_back(previous[route.back()]);
  std::ranges::reverse(route);
  return route;
}

void explain_falling_distance(const Graph& graph, std::optional<Index> source, Index suspect,
                              double distance, const Messages& messages) {
  std::vector<Index> cycle = find_negative_cycle(graph, source);
  if (cycle.empty()) {
    const DType dtype = graph.weights.dtype();
    if (is_float(dtype) && std::isfinite(distance)) {
      return messages.note(fmt::format(
          "rounding in {} takes a cycle just below 0; it counts as 0, and distances may be off in "
          "their last digits. Whole-number weights are exact",
          kDTypeNames[dtype]));
    }
    throw InputError(fmt::format(
        "the distance to vertex {} falls below all that {} holds; raise the weights near -inf, or "
        "choose a wider ‹dtype›",
        suspect, kDTypeNames[dtype]));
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
