#include "chip/memory_model.hpp"

#include <cmath>

#include "base/checked.hpp"

namespace systolic {

MemoryModel::MemoryModel(const Schedule& schedule, DType dtype, const MemorySystem& memory,
                         std::optional<Index> distinct_a)
    : memory_(memory), demand_(schedule, dtype, memory.sram_bytes, distinct_a) {
  memory.validate();
  if (!memory.can_stall() || schedule.folds() == 0) return;
  const std::vector<StagePlan> plans = StagePlan::all_that_fit(demand_);
  const StagePlan& plan = quickest_plan(plans, memory);
  stages_ = plan.stages();
  stalls_ = plan.stalls(memory);
  if (stalls_.total() >= StagePlan::kTooLong) throw_too_large_to_count();
}

DramCounts MemoryModel::traffic_until(Index schedule_tick) const {
  if (schedule_tick >= demand_.total_ticks()) return traffic();
  const auto bytes = [&](const Flow& flow) { return std::llround(flow.bytes({0, schedule_tick})); };
  return {bytes(demand_.a_reads), bytes(demand_.b_reads), bytes(demand_.c_writes),
          bytes(demand_.c_reads)};
}

std::optional<Index> MemoryModel::stall_free_bandwidth() const {
  if (demand_.total_ticks() == 0) return 1;
  return systolic::stall_free_bandwidth(StagePlan::all_that_fit(demand_), memory_.dram_latency);
}

Index MemoryModel::ticks_before(Index stage) const {
  const Stages& stages = stages_.value();
  Index ticks = stalls_.first_fill + stages.time(stage).begin;
  stages.for_each_kind(demand_, stage, [&](Index example, Index count) {
    ticks += count * stall_after(demand_, stages, example, memory_);
  });
  return ticks;
}

Index MemoryModel::tick_of(Index schedule_tick) const {
  if (!stages_ || schedule_tick == 0) return schedule_tick;
  const Index stage = stages_->stage_at(schedule_tick - 1);
  return ticks_before(stage) + schedule_tick - stages_->time(stage).begin;
}

}  // namespace systolic
