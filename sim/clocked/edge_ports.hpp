#pragma once

#include "matrix/matrix.hpp"
#include "pe/pe.hpp"

namespace systolic {

/// Scratchpads at a grid's edges. With these, values come from memory and not from the matrices.
class EdgePorts {
 public:
  virtual ~EdgePorts() = default;

  /// The next operand in the skew buffer of an array row, or column.
  virtual Staged take_west(Index row) = 0;
  virtual Staged take_north(Index col) = 0;

  /// The place in C's scratchpad that holds an output during a fold.
  virtual Staged& sum(Index fold, Element output) = 0;
};

}  // namespace systolic
