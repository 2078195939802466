#include "chip/plain/plain_program.hpp"

#include <cmath>

#include "base/checked.hpp"

namespace systolic {

PlainProgram::PlainProgram(const Schedule& schedule, const Demand& demand,
                           const MemorySystem& memory)
    : schedule_(schedule), demand_(demand), memory_(memory), stages_(demand) {
  if (!memory.can_stall()) return;
  const std::vector<StagePlan> plans = StagePlan::all_that_fit(demand);
  const StagePlan& plan = quickest_plan(plans, memory);
  stages_ = plan.stages();
  stalls_ = plan.stalls(memory);
  if (stalls_.total() >= StagePlan::kTooLong) throw_too_large_to_count();
}

Index PlainProgram::start_of(Index stage) const {
  Index ticks = stalls_.first_fill + time(stage).begin;
  if (!memory_.can_stall()) return ticks;
  stages_.for_each_kind(demand_, stage, [&](Index example, Index count) {
    ticks += count * stall_after(demand_, stages_, example, memory_);
  });
  return ticks;
}

Index PlainProgram::start_after(Index stage, Index start) const {
  return start + time(stage).size() + stall_after(demand_, stages_, stage, memory_);
}

Index PlainProgram::transfer_ticks(Index stage) const {
  return memory_.transfer_ticks(bytes_during(demand_, stages_, stage));
}

DramCounts PlainProgram::traffic_until(Index schedule_tick) const {
  if (schedule_tick >= demand_.total_ticks()) return demand_.traffic();
  const auto bytes = [&](const Flow& flow) { return std::llround(flow.bytes({0, schedule_tick})); };
  return {bytes(demand_.a_reads), bytes(demand_.b_reads), bytes(demand_.c_writes),
          bytes(demand_.c_reads)};
}

std::optional<Index> PlainProgram::stall_free_bandwidth() const {
  return systolic::stall_free_bandwidth(StagePlan::all_that_fit(demand_), memory_.dram_latency);
}

Index PlainProgram::dram_address(MatrixRole matrix) const {
  return place_in_dram(demand_.sizes().a, demand_.sizes().b, kBurstBytes)[matrix];
}

TileStage PlainProgram::commands(Index stage, Index last_schedule_tick) const {
  const auto moved_before = [&](Index other) {
    const Index tick = other <= 0         ? 0
                       : other >= count() ? demand_.total_ticks()
                                          : time(other).begin;
    return traffic_until(std::min(tick, last_schedule_tick));
  };
  TileStage commands;
  if (stage >= 0 && stage < count()) commands.compute = {time(stage), {}};
  const DramCounts read = moved_before(stage + 1);
  const DramCounts next = moved_before(stage + 2);
  add_transfers(commands, MatrixRole::kA, false, {read.a_read_bytes, next.a_read_bytes});
  add_transfers(commands, MatrixRole::kB, false, {read.b_read_bytes, next.b_read_bytes});
  add_transfers(commands, MatrixRole::kC, false, {read.c_read_bytes, next.c_read_bytes});
  add_transfers(commands, MatrixRole::kC, true,
                {moved_before(stage - 1).c_write_bytes, moved_before(stage).c_write_bytes});
  return commands;
}

void PlainProgram::add_transfers(TileStage& stage, MatrixRole matrix, bool is_store,
                                 Range bytes) const {
  if (bytes.size() == 0) return;
  const Scratchpads sizes = demand_.sizes();
  const DramCounts& all = demand_.traffic();
  const Index whole = ByMatrix<Index>{{sizes.a, sizes.b, sizes.c}}[matrix];
  const Index sums = is_store ? all.c_write_bytes : all.c_read_bytes;
  const Index repeats = ByMatrix<Index>{{all.a_read_bytes, all.b_read_bytes, sums}}[matrix] / whole;
  // The west operand comes round again whole, and the others a pass's block at a time.
  const bool streams_b = schedule_.mode().dataflow == Dataflow::kInputStationary;
  const bool is_west = matrix == (streams_b ? MatrixRole::kB : MatrixRole::kA);
  const Index block =
      is_west || repeats == 1 ? whole : whole / schedule_.extent().col * schedule_.fold(0).cols;
  while (bytes.size() > 0) {
    const Index first = bytes.begin / (block * repeats) * block;
    const Index size = std::min(block, whole - first);
    const Index offset = (bytes.begin - first * repeats) % size;
    const Index length = std::min(bytes.size(), size - offset);
    stage.transfers.push_back({matrix,
                               is_store,
                               {{0, 1}, {0, length}},
                               {0, length},
                               dram_address(matrix) + first + offset,
                               length});
    bytes.begin += length;
  }
}

}  // namespace systolic
