#pragma once

// Reading routes and cycles off the graph, once the array has said that they exist.

#include <vector>

#include "workloads/graph/graph.hpp"

namespace systolic {

/// Throws an InputError that gives the range of vertices.
void check_vertex(const Graph& graph, Index vertex);

/// The vertices of a shortest route, both ends included; empty if there is none. `distances` is
/// the row that `distances_from` gave for `from`, or with `by_hops`, `levels_from`.
std::vector<Index> trace_route(const Graph& graph, const Matrix& distances, Index from, Index to,
                               bool by_hops);

/// Throws an InputError that spells out a negative cycle which `source` reaches. `suspect` is a
/// vertex whose distance kept falling, named if the fall was only rounding or overflow.
[[noreturn]] void refuse_negative_cycle(const Graph& graph, Index source, Index suspect);

}  // namespace systolic
