#include "chip/memory_model.hpp"

#include "chip/plain/plain_program.hpp"
#include "chip/tiled/tiled_program.hpp"

namespace systolic {

MemoryModel::MemoryModel(const Schedule& schedule, DType dtype, const MemorySystem& memory,
                         std::optional<Index> distinct_a)
    : schedule_(schedule),
      work_{schedule.shape(), dtype, distinct_a},
      memory_(memory),
      demand_(schedule, dtype, memory.sram_bytes, distinct_a) {
  if (!schedule.order().is_one_tile())
    throw InputError("‹mapping=plain› needs an untiled schedule");
  plan_plain();
}

MemoryModel::MemoryModel(const Chip& chip, const ProductWork& work,
                         const std::optional<Tiling>& tiling)
    : schedule_(work.shape, chip.hardware),
      work_(work),
      memory_(chip.memory),
      demand_(schedule_, work.dtype, tiling ? std::nullopt : memory_.sram_bytes, work.distinct_a),
      dram_(chip.dram_timings()) {
  if (!tiling) {
    plan_plain();
    return;
  }
  memory_.validate();
  tiling_ = tiling->fitted(work.shape, chip.hardware.dataflow);
  if (schedule_.folds() == 0) return;
  schedule_ = Schedule(work.shape, chip.hardware, *tiling);
  const auto program =
      std::make_shared<const TiledProgram>(schedule_, work.under(*tiling), chip, *tiling);
  tiling_ = program->loops().tiling();
  tiling_->unrolls = tiling->unrolls && work.has_windows();
  adopt(program);
}

void MemoryModel::plan_plain() {
  memory_.validate();
  if (memory_.depends_on_addresses()) {
    throw InputError(
        "‹mapping=plain› has no tiles, and so no addresses for ‹dram› or ‹sram-banks› to time; use "
        "‹mapping=best›");
  }
  if (schedule_.folds() == 0) return;
  const auto program = std::make_shared<const PlainProgram>(schedule_, demand_, memory_);
  if (memory_.can_stall()) stages_ = program->stages();
  adopt(program);
}

void MemoryModel::adopt(std::shared_ptr<const TimedProgram> program) {
  program_ = std::move(program);
  stalls_ = program_->stalls();
  traffic_ = program_->traffic_until(schedule_.total_ticks());
}

DramCounts MemoryModel::traffic_until(Index schedule_tick) const {
  return schedule_tick >= schedule_.total_ticks() ? traffic_
                                                  : program_->traffic_until(schedule_tick);
}

std::optional<Index> MemoryModel::stall_free_bandwidth() const {
  return program_ ? program_->stall_free_bandwidth() : 1;
}

Index MemoryModel::tick_of(Index schedule_tick) const {
  if (stalls_.total() == 0 || schedule_tick == 0) return schedule_tick;
  const Index stage = program_->stage_at(schedule_tick - 1);
  return ticks_before(stage) + schedule_tick - program_->time(stage).begin;
}

}  // namespace systolic
