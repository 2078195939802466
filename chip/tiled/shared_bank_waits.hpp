#pragma once

#include <span>

#include "chip/tiled/tile_loops.hpp"

namespace systolic {

/// A DRAM row whose bank has just served another must wait, and near the end of a stage's loads or
/// stores no other work hides that. Which rows share a bank depends on their addresses, so these
/// waits are the means over a sample of stages.
class SharedBankWaits {
 public:
  /// Which matrices a stage loads, a bit for each; or `kStores`.
  using Kind = unsigned;
  static constexpr Kind kStores = 0;
  static Kind with(Kind kind, const TileMove& move) {
    return move.is_store ? kStores : kind | 1U << static_cast<unsigned>(move.matrix);
  }

  /// Adds a stage to the sample.
  void add(const TileLoops& loops, const DramTimings& dram, std::span<const TileMove> moves);

  double mean(Kind kind) const {
    return counts_.at(kind) == 0 ? 0 : sums_.at(kind) / counts_.at(kind);
  }

 private:
  std::array<double, 8> sums_{};
  std::array<double, 8> counts_{};
};

}  // namespace systolic
