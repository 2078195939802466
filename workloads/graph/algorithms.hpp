#pragma once

// Graph algorithms as semiring products. Those that iterate stop once nothing changes.

#include "workloads/graph/graph.hpp"
#include "workloads/graph/product_series.hpp"

namespace systolic {

/// Shortest distances between all pairs, by min_plus squaring. A negative cycle is an InputError.
Matrix all_pairs_distances(const Graph& graph, ProductSeries& series);
/// A row of distances, by min_plus vector products (Bellman-Ford). A negative cycle that the
/// source reaches is an InputError.
Matrix distances_from(const Graph& graph, Index source, ProductSeries& series);
/// For all pairs, the largest bottleneck of any path, by max_min squaring.
Matrix widest_paths(const Graph& graph, ProductSeries& series);

// These ignore the weights, and multiply 0s and 1s of type `dtype`.

/// A row of hop counts, as int64 with infinities, by masked or_and vector products.
Matrix levels_from(const Graph& graph, Index source, DType dtype, ProductSeries& series);
/// Which vertex reaches which, itself included, by or_and squaring.
Matrix transitive_closure(const Graph& graph, DType dtype, ProductSeries& series);
/// A row that gives each vertex the smallest vertex of its weak, or strong, component.
Matrix component_labels(const Graph& graph, bool strong, DType dtype, ProductSeries& series);
/// Of the undirected pattern without self-loops, by one masked plus_pair product.
Index count_triangles(const Graph& graph, DType dtype, ProductSeries& series);

}  // namespace systolic
