#pragma once

#include "sim/clocked/edge_ports.hpp"
#include "sim/clocked/grid.hpp"

namespace systolic {

/// The C buffer beside a grid. Like an address generator, it counts each port's `sum_ready`
/// strobes to know where a result belongs, so the hardware alone decides when a run ends.
class ResultBuffer {
 public:
  /// With `ports`, sums are written there too, and re-enter from there.
  explicit ResultBuffer(const EdgeStreams& streams, EdgePorts* ports = nullptr);

  /// Stores the results that the grid's ports now show; returns how many were no padding.
  Index collect(const Grid& grid, const GridActivity& activity);

  /// The partial sum that re-enters a column on the edge after `tick`, if any.
  std::optional<Staged> reentering(Index col, Index tick) const;

  /// Folds whose last product the south-east PE has made.
  Index folds_computed() const { return corner_sums_ / sums_per_fold_; }
  /// Every port has delivered all its results.
  bool complete() const { return strobes_left_ == 0; }
  const Matrix& matrix() const { return matrix_; }

 private:
  /// False for padding.
  bool store(Index strobe, Index row, Index col, const ColumnLink& port);

  const EdgeStreams& streams_;
  EdgePorts* ports_;
  Matrix matrix_;
  Index first_port_row_;  // Parallel readout has a port on every PE, the others on the last row.
  Index sums_per_fold_;   // That one PE finishes.
  Index strobes_per_port_;
  std::vector<Index> strobes_;
  Index strobes_left_;
  Index corner_sums_ = 0;
};

/// Writes a sum into C.
void store_sum(Matrix& sums, Element at, Word sum, bool present);

}  // namespace systolic
