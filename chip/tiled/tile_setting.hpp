#pragma once

#include <cmath>
#include <map>
#include <vector>

#include "base/real.hpp"
#include "chip/chip.hpp"
#include "streams/schedule.hpp"

namespace systolic {

/// What all tilings of one product on one array share.
struct TileSetting {
  TileSetting(const ProductWork& product, const Schedule& untiled, const MemorySystem& system);

  /// The dimensions along a matrix's rows and columns.
  static constexpr ByMatrix<std::array<Dimension, 2>> kSides{{{{Dimension::kM, Dimension::kK},
                                                               {Dimension::kK, Dimension::kN},
                                                               {Dimension::kM, Dimension::kN}}}};
  /// Whether a matrix's tile changes along a dimension.
  bool spans(MatrixRole matrix, Dimension dimension) const {
    return dimension == kSides[matrix][0] ||
           (dimension == kSides[matrix][1] && !(has_windows && matrix == MatrixRole::kA));
  }
  /// How far a fold reaches along a dimension, with tiles of that size.
  Index fold_size(Dimension dimension, Index tile) const {
    return dimension == along.row ? array.rows : dimension == along.col ? array.cols : tile;
  }
  double dram_bytes(MatrixRole matrix) const {
    return real(in_dram[matrix].first) * real(in_dram[matrix].second) * real(element_bytes[matrix]);
  }
  /// All three matrices lie in one stripe, so no two of their rows share a bank.
  bool fits_stripe(const DramTimings& dram) const {
    double rows = 0;
    for (const MatrixRole matrix : kMatrixRoles)
      rows += std::ceil(dram_bytes(matrix) / real(dram.row_bytes));
    return rows <= real(dram.banks);
  }
  /// `dram` is null for the simple channel. Throws an InputError for addresses beyond 64 bits.
  ByMatrix<Index> dram_addresses(const DramTimings* dram) const;
  FoldTiming timing(Index stream_tile) const {
    return {mode.holds_operand() ? stream_tile : work.shape.k, array, mode, overlap};
  }

  ProductWork work;
  MemorySystem memory;
  ArraySize array;
  PeMode mode;
  bool overlap;
  ArrayDimensions along;
  bool has_windows;
  ByDimension<Index> sides;
  ByMatrix<Index> element_bytes;
  ByMatrix<Index> capacity;
  ByMatrix<Sides> in_dram;  ///< Each matrix's rows and columns.
  /// By tile size and kind of fold, the share of a convolution's edge vectors that takes 0, 1, 2, …
  /// ticks to read. Filled in as they are needed.
  mutable std::map<std::array<Index, 3>, std::vector<double>> window_read_ticks;
};

}  // namespace systolic
