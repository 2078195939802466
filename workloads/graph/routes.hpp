#pragma once

// Reading routes and cycles off the graph, once the array has said that they exist.

#include <optional>
#include <vector>

#include "workloads/graph/graph.hpp"

namespace systolic {

/// Throws an InputError that gives the range of vertices.
void check_vertex(const Graph& graph, Index vertex);

/// The vertices of a shortest route, both ends included; empty if there is none. `distances` is
/// the row that `distances_from` gave for `from`, or with `by_hops`, `levels_from`.
std::vector<Index> trace_route(const Graph& graph, const Matrix& distances, Index from, Index to,
                               bool by_hops);

/// For a `suspect` whose distance, now `distance`, falls as it should not. Throws an InputError
/// that spells out a negative cycle, one that `source` reaches if it is given. Returns, with a
/// note, only if the rounding of floats is the whole cause.
void explain_falling_distance(const Graph& graph, std::optional<Index> source, Index suspect,
                              double distance, const Messages& messages);

}  // namespace systolic
