#pragma once

#include <memory>

#include "chip/tile_program.hpp"
#include "chip/tiled/run_time.hpp"

namespace systolic {

/// The commands of a tiling. Matrices are row-major in DRAM, and a tile row-major in its slot.
class TiledProgram final : public TimedProgram {
 public:
  /// The schedule must follow the tiling and have a fold. Throws `ScratchpadTooSmall` for a tiling
  /// that the chip cannot run.
  TiledProgram(const Schedule& schedule, const ProductWork& work, const Chip& chip,
               const Tiling& tiling);
  TiledProgram(const TiledProgram&) = delete;
  TiledProgram& operator=(const TiledProgram&) = delete;

  const TileLoops& loops() const { return loops_; }

  Index count() const override { return loops_.count(); }
  Range time(Index stage) const override;
  TileStage commands(Index stage, Index last_schedule_tick) const override;
  Index dram_address(MatrixRole matrix) const override { return dram_addresses_[matrix]; }

  StallCounts stalls() const override;
  Index start_of(Index stage) const override { return time_.with_refresh(time_.start_of(stage)); }
  Index start_after(Index stage, Index start) const override;
  Index transfer_ticks(Index stage) const override { return time_.batch(stage).ticks(); }
  DramCounts traffic_until(Index schedule_tick) const override;
  std::optional<Index> stall_free_bandwidth() const override;

 private:
  Schedule schedule_;
  TileSetting setting_;
  std::optional<DramTimings> dram_;
  TileLoops loops_;
  RunTime time_;
  ByMatrix<Index> dram_addresses_;
};

}  // namespace systolic
