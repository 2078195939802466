#pragma once

#include "chip/plain/stage_plan.hpp"

namespace systolic {

/// The traffic and stalls of one schedule on one memory system, worked out without clocking.
/// docs/memory.md states the policy.
///
///     const MemoryModel model(schedule, DType::kInt8, {.dram_bandwidth = 16});
///     Index ticks = model.total_ticks();  // The schedule's, and model.stalls().total() more.
class MemoryModel {
 public:
  /// `distinct_a` is how many elements A stands for in DRAM, if fewer than m·k: a convolution's
  /// input. Throws an InputError for a scratchpad that is too small, or a run too long to count.
  MemoryModel(const Schedule& schedule, DType dtype, const MemorySystem& memory,
              std::optional<Index> distinct_a = std::nullopt);

  const MemorySystem& system() const { return memory_; }
  const Demand& demand() const { return demand_; }
  /// Empty if memory cannot stall, or there is nothing to run.
  const std::optional<Stages>& stages() const { return stages_; }

  const StallCounts& stalls() const { return stalls_; }
  Index total_ticks() const { return demand_.total_ticks() + stalls_.total(); }
  const DramCounts& traffic() const { return demand_.traffic(); }
  /// What the schedule's first ticks read, and produce to be written.
  DramCounts traffic_until(Index schedule_tick) const;

  /// The least whole bytes a tick from which on only the first fill and the last write-back stall.
  /// Empty if the scratchpads are too small to hide the latency.
  std::optional<Index> stall_free_bandwidth() const;

  /// The ticks gone by, stalls included, when a stage begins.
  Index ticks_before(Index stage) const;
  /// The tick on which the array makes that tick of its schedule. `MemoryClock` is the reverse.
  Index tick_of(Index schedule_tick) const;

 private:
  MemorySystem memory_;
  Demand demand_;
  std::optional<Stages> stages_;
  StallCounts stalls_;
};

}  // namespace systolic
