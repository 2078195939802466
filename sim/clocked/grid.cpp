#include "sim/clocked/grid.hpp"

#include <fmt/format.h>

#include "matrix/error.hpp"
#include "pe/register_table.hpp"

namespace systolic {

void GridLimit::check(ArraySize array) const {
  constexpr Index kMaxRows = Index{1} << kHopsBits;
  if (array.pes() <= side * side && array.rows <= kMaxRows) return;
  throw InputError(fmt::format(
      "a {}x{} array is beyond the {} engine, which builds up to {} PEs ({}x{}) in up to {} rows; "
      "fold the problem with a smaller --array, or use --engine fast",
      array.rows, array.cols, engine, side * side, side, side, kMaxRows));
}

}  // namespace systolic
