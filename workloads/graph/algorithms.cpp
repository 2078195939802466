#include "workloads/graph/algorithms.hpp"

#include <fmt/format.h>

#include <bit>
#include <functional>
#include <utility>

#include "base/error.hpp"
#include "workloads/graph/routes.hpp"

namespace systolic {
namespace {

using Shared = std::shared_ptr<const Matrix>;
using enum Operator;

constexpr OperatorPair kShortest{kMin, kPlus};
constexpr OperatorPair kBroadest{kMax, kMin};
constexpr OperatorPair kReaches{kOr, kAnd};

Word word_for(double value, const Semiring& semiring) {
  return convert_number(value, semiring.value_rules()).value();
}

Shared share(Matrix matrix) { return std::make_shared<const Matrix>(std::move(matrix)); }

/// The best path of at most one edge, with zero for none. `empty_path` is MUL's identity.
Shared one_step(const Graph& graph, const Semiring& semiring, double empty_path) {
  const Index vertices = graph.vertices();
  Matrix steps(semiring.dtype(), vertices, vertices, semiring.operand_zero());
  for (Index from = 0; from < vertices; ++from) {
    for (Index to = 0; to < vertices; ++to) {
      if (graph.has_edge(from, to)) steps.set_word({from, to}, graph.weights.word({from, to}));
    }
    const Element loop{from, from};
    steps.set_word(loop,
                   semiring.add_operands(word_for(empty_path, semiring), steps.word(loop)).value());
  }
  return share(std::move(steps));
}

/// 1 where `linked` says so, and 0 elsewhere.
template <class Predicate>
Matrix pattern(Index vertices, DType dtype, const Predicate& linked) {
  Matrix matrix(dtype, vertices, vertices);
  const Word one = convert_number(1.0, {{dtype}}).value();
  for (Index from = 0; from < vertices; ++from) {
    for (Index to = 0; to < vertices; ++to) {
      if (linked(from, to)) matrix.set_word({from, to}, one);
    }
  }
  return matrix;
}

/// Each squaring doubles the longest path covered. Floats can go on changing in their last bit,
/// so it also ends once paths through every vertex are covered.
Matrix square_until_settled(Shared paths, OperatorPair operators, ProductSeries& series,
                            const std::function<Shared(Shared)>& mend = std::identity()) {
  const Index side = paths->rows();
  series.plan({side, side, side},
              static_cast<Index>(std::bit_width(static_cast<Word>(std::max<Index>(side - 1, 0)))));
  paths = mend(paths);
  for (Index length = 1; length < side; length *= 2) {
    const Shared longer = mend(series.next_operand(Problem(paths, paths, operators)));
    if (*longer == *paths) break;
    paths = longer;
  }
  return *paths;
}

Matrix close_pattern(const Graph& graph, bool both_ways, DType dtype, ProductSeries& series) {
  const auto linked = [&](Index from, Index to) {
    return from == to || graph.has_edge(from, to) || (both_ways && graph.has_edge(to, from));
  };
  return square_until_settled(share(pattern(graph.vertices(), dtype, linked)), kReaches, series);
}

Semiring weighted(const Graph& graph, OperatorPair operators) {
  if (graph.weights.dtype() == DType::kBool) {
    throw InputError("bool cannot hold a path's value; choose a numeric ‹dtype›");
  }
  return {operators, graph.weights.dtype()};
}

}  // namespace

Matrix all_pairs_distances(const Graph& graph, ProductSeries& series) {
  bool is_rounding = false;
  const auto mend_loops = [&](Shared distances) {
    std::shared_ptr<Matrix> mended;
    for (Index vertex = 0; vertex < graph.vertices(); ++vertex) {
      const double loop = to_double(distances->word({vertex, vertex}), graph.encoding());
      if (loop >= 0) continue;
      if (!std::exchange(is_rounding, true) || loop == -HUGE_VAL) {
        explain_falling_distance(graph, std::nullopt, vertex, loop, series.messages());
      }
      if (!mended) mended = std::make_shared<Matrix>(*distances);
      mended->set_word({vertex, vertex}, 0);
    }
    return mended ? mended : std::move(distances);
  };
  return square_until_settled(one_step(graph, weighted(graph, kShortest), 0), kShortest, series,
                              mend_loops);
}

Matrix distances_from(const Graph& graph, Index source, ProductSeries& series) {
  check_vertex(graph, source);
  const Semiring semiring = weighted(graph, kShortest);
  const Shared steps = one_step(graph, semiring, 0);
  Matrix start(semiring.dtype(), 1, graph.vertices(), semiring.operand_zero());
  start.set_word({0, source}, word_for(0, semiring));
  Shared distances = share(std::move(start));
  const auto distance_to = [&](Index vertex) {
    return to_double(distances->word({0, vertex}), graph.encoding());
  };
  const auto explain = [&](Index vertex) {
    explain_falling_distance(graph, source, vertex, distance_to(vertex), series.messages());
  };
  series.plan({1, graph.vertices(), graph.vertices()}, graph.vertices());
  for (Index edges = 1;; ++edges) {
    const Shared shorter = series.next_operand(Problem(distances, steps, kShortest));
    if (*shorter == *distances) break;
    // No simple path has this many edges.
    if (edges == graph.vertices()) {
      Index changed = 0;
      while (shorter->word({0, changed}) == distances->word({0, changed})) ++changed;
      explain(changed);
      break;
    }
    distances = shorter;
  }
  // A negative cycle can also settle, once its distances have saturated.
  for (Index vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (distance_to(vertex) == -HUGE_VAL) explain(vertex);
  }
  if (distance_to(source) < 0) explain(source);
  Matrix settled = *distances;
  settled.set_word({0, source}, word_for(0, semiring));
  return settled;
}

Matrix widest_paths(const Graph& graph, ProductSeries& series) {
  return square_until_settled(one_step(graph, weighted(graph, kBroadest), HUGE_VAL), kBroadest,
                              series);
}

Matrix levels_from(const Graph& graph, Index source, DType dtype, ProductSeries& series) {
  check_vertex(graph, source);
  const Index vertices = graph.vertices();
  const Shared edges = share(
      pattern(vertices, dtype, [&](Index from, Index to) { return graph.has_edge(from, to); }));
  Matrix levels(DType::kInt64, 1, vertices, to_word(ops::kHighest<Index>));
  const auto visited = std::make_shared<Matrix>(DType::kBool, 1, vertices);
  Matrix start(dtype, 1, vertices);
  start.set_word({0, source}, convert_number(1.0, {{dtype}}).value());
  Shared frontier = share(std::move(start));
  series.plan({1, vertices, vertices}, vertices);
  for (Index level = 0;; ++level) {
    bool grew = false;
    for (Index vertex = 0; vertex < vertices; ++vertex) {
      if (frontier->word({0, vertex}) == 0) continue;
      levels.set_word({0, vertex}, level);
      visited->set_word({0, vertex}, 1);
      grew = true;
    }
    if (!grew) return levels;
    frontier = series.next_operand(Problem(frontier, edges, kReaches),
                                   {.mask = visited, .complement_mask = true});
  }
}

Matrix transitive_closure(const Graph& graph, DType dtype, ProductSeries& series) {
  return close_pattern(graph, false, dtype, series);
}

Matrix component_labels(const Graph& graph, bool strong, DType dtype, ProductSeries& series) {
  const Matrix reaches = close_pattern(graph, !strong, dtype, series);
  Matrix labels(DType::kInt64, 1, graph.vertices());
  for (Index vertex = 0; vertex < graph.vertices(); ++vertex) {
    Index first = 0;
    while (first < vertex &&
           (reaches.word({vertex, first}) == 0 || reaches.word({first, vertex}) == 0)) {
      ++first;
    }
    labels.set_word({0, vertex}, first);
  }
  return labels;
}

Index count_triangles(const Graph& graph, DType dtype, ProductSeries& series) {
  if (dtype == DType::kBool) throw InputError("bool cannot count; choose a numeric ‹dtype›");
  // With edges only from higher to lower vertices, a triangle is one two-edge path beside an edge.
  const auto descends = [&](Index from, Index to) {
    return to < from && (graph.has_edge(from, to) || graph.has_edge(to, from));
  };
  const Shared mask = share(pattern(graph.vertices(), DType::kBool, descends));
  Matrix lower = pattern(graph.vertices(), dtype, descends);
  lower.clear_presence();
  std::ranges::copy(mask->values<Bool>(), lower.presence().begin());
  const Shared edges = share(std::move(lower));
  const Matrix paths = series.multiply(Problem(edges, edges, {kPlus, kPair}), {.mask = mask});
  Index triangles = 0;
  for (Index from = 0; from < paths.rows(); ++from) {
    for (Index to = 0; to < from; ++to) {
      triangles += static_cast<Index>(to_double(paths.word({from, to}), {paths.dtype()}));
    }
  }
  return triangles;
}

}  // namespace systolic
