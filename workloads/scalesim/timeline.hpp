#pragma once

#include "workloads/scalesim/layer_run.hpp"

namespace systolic::scalesim {

/// The memory model's stages on SCALE-Sim's clock: cycle 0 follows the run's first fill. Questions
/// cost least when they come in the order of time.
class Timeline {
 public:
  /// The run must outlive the timeline.
  explicit Timeline(const LayerRun& run);

  const Stages& stages() const { return stages_; }

  /// The cycles of a stage, with the stall at its end. Stage -1 is the first fill, and the one
  /// after the last is the last write-back.
  Range cycles_of(Index stage);
  /// The cycle that a row of the operand's SRAM trace shows.
  Index cycle_of(Operand operand, FoldCycle row);

 private:
  Index stalls_before(Index stage);
  Index start_of(Index stage);

  const Schedule& schedule_;
  const MemoryModel& model_;
  const Stages& stages_;
  /// The cycle in which the first stage begins.
  Index first_cycle_;
  Index known_stage_ = 0;
  Index known_stalls_ = 0;
};

}  // namespace systolic::scalesim
