#pragma once

#include "report/scalesim/edge.hpp"
#include "sim/memory/memory_model.hpp"

namespace systolic::scalesim {

/// The memory model's stages on SCALE-Sim's clock: cycle 0 follows the first fill. Questions cost
/// least when they come in the order of time.
class Timeline {
 public:
  /// The model must have stages. Both must outlive the timeline.
  Timeline(const Schedule& schedule, const MemoryModel& model);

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
  Index known_stage_ = 0;
  Index known_stalls_ = 0;
};

}  // namespace systolic::scalesim
