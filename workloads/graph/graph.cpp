#include "workloads/graph/graph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "matrix/formats/edge_list.hpp"
#include "matrix/formats/text_matrix.hpp"
#include "workloads/product/operands.hpp"

namespace systolic {
namespace {

GraphLayout guess_layout(LineReader& lines, const GraphSource& source, const Messages& messages) {
  const std::string extension = normalize_name(source.path.extension().string());
  if (extension == "_edges" || extension == "_el" || extension == "_edgelist") {
    return GraphLayout::kEdges;
  }

  if (source.weight) return GraphLayout::kEdges;
  const EdgeListLikeness likeness = resembles_edge_list(lines, source.text);
  if (likeness == EdgeListLikeness::kYes) return GraphLayout::kEdges;
  if (likeness == EdgeListLikeness::kNo) return GraphLayout::kMatrix;
  const bool as_edges = likeness == EdgeListLikeness::kSquareWithSpaces;
  messages.warn(
      fmt::format("{} could be an edge list or a matrix, and is read as {}; say ‹format=edges› or "
                  "‹format=matrix›",
                  lines.name(), as_edges ? "an edge list" : "a matrix"));
  return as_edges ? GraphLayout::kEdges : GraphLayout::kMatrix;
}

std::unique_ptr<MatrixFile> open_graph_file(InputFile input, const GraphSource& source,
                                            const Messages& messages, bool needs_weights,
                                            bool& is_edge_list) {
  return open_matrix_file(std::move(input), [&](LineReader lines) {
    const GraphLayout layout =
        source.layout ? *source.layout : guess_layout(lines, source, messages);
    is_edge_list = layout == GraphLayout::kEdges;
    if (is_edge_list) {
      return open_edge_list(std::move(lines), source.text, {source.weight, needs_weights});
    }
    try {
      return open_text_matrix(std::move(lines), source.text);
    } catch (const InputError& error) {
      if (source.layout) throw;
      throw InputError(fmt::format(
          "{} (it is read as a matrix; an edge list needs numbered vertices)", error.what()));
    }
  });
}

void check_vertices(const std::string& name, Index vertices) {
  if (vertices <= kMaxVertices) return;
  const auto side = static_cast<double>(vertices);
  throw InputError(fmt::format(
      "{} has {} vertices, and held dense it would take {:.1f} GiB a matrix; the limit is {} "
      "vertices, so take a subgraph, or renumber the vertices if their numbers have gaps",
      name, vertices, side * side * 8 / (1 << 30), kMaxVertices));
}

template <class Visitor>
void for_each_weight(const Graph& graph, const Visitor& visit) {
  for (Index from = 0; from < graph.vertices(); ++from) {
    for (Index to = 0; to < graph.vertices(); ++to) {
      if (!graph.has_edge(from, to)) continue;
      visit(Element{from, to}, to_double(graph.weights.word({from, to}), graph.encoding()));
    }
  }
}

void remove_non_edges(Graph& graph, const GraphSource& source, Operator keep,
                      const std::string& name, const Messages& messages) {
  const bool is_dense = graph.weights.presence().empty();
  bool has_infinity = false;
  bool has_zero = false;
  for_each_weight(graph, [&](Element edge, double weight) {
    if (std::isnan(weight)) {
      throw InputError(fmt::format(
          "{}: the edge from {} to {} has weight nan; write a number, or inf for no edge", name,
          edge.row, edge.col));
    }
    has_infinity = has_infinity || weight == HUGE_VAL;
    has_zero = has_zero || weight == 0;
  });
  const bool keeps_zeros = source.zeros_are_edges.value_or(!is_dense || has_infinity);
  if (has_zero && !keeps_zeros && !source.zeros_are_edges) {
    messages.note(fmt::format(
        "{} has no inf, so 0 is taken for no edge; say ‹zero-edges=yes› to keep zeros as edges",
        name));
  }
  // An edge that is listed with infinite width is a real one; one of infinite length is not.
  const bool keeps_infinity = !is_dense && keep == Operator::kMax;
  for_each_weight(graph, [&](Element edge, double weight) {
    if ((weight == HUGE_VAL && !keeps_infinity) || (weight == 0 && !keeps_zeros))
      graph.weights.set_present(edge, false);
  });
}

void add_reverse_edges(Graph& graph, const Semiring& semiring) {
  Matrix& weights = graph.weights;
  for_each_weight(graph, [&](Element edge, double /*weight*/) {
    const Element reverse{edge.col, edge.row};
    const Word other = weights.word(weights.present(reverse) ? reverse : edge);
    weights.set_word(reverse, semiring.add_operands(other, weights.word(edge)).value());
    weights.set_present(reverse, true);
  });
}

}  // namespace

Index Graph::count_edges() const {
  return weights.size() - std::ranges::count(weights.presence(), Bool{0});
}

Graph load_graph(const GraphSource& source, Operator keep, const Messages& messages,
                 bool needs_weights) {
  bool is_edge_list = false;
  std::string name = source.path.string();
  std::shared_ptr<MatrixFile> file = source.matrix;
  if (!file) {
    InputFile input(source.path);
    name = input.name();
    file = open_graph_file(std::move(input), source, messages, needs_weights, is_edge_list);
  }
  if (source.weight && !is_edge_list) {
    throw InputError(
        fmt::format("‹weight› picks a column of an edge list, and {} is a matrix", name));
  }
  check_vertices(name, file->longest_side());

  // Path lengths are fed back as operands, so by default they get the accumulator's width.
  const DType natural = accumulator_dtype(promote(file->natural_dtype(true), DType::kInt8));
  const Semiring semiring({keep, Operator::kPlus}, source.dtype.value_or(natural));
  Graph graph{read_matrix(*file, semiring, messages)};
  if (graph.weights.rows() != graph.weights.cols()) {
    throw InputError(fmt::format(
        "{} is {}x{}, but a graph's matrix is square; an edge list has lines of \"u v [weight]\" "
        "with numbered vertices",
        name, graph.weights.rows(), graph.weights.cols()));
  }
  remove_non_edges(graph, source, keep, name, messages);
  if (source.undirected) add_reverse_edges(graph, semiring);
  return graph;
}

}  // namespace systolic
