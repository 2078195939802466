#include "chip/dram_accesses.hpp"

#include <cmath>

namespace systolic {

void for_each_dram_access(const MemoryModel& model, Index last_schedule_tick,
                          const DramObserver& observe) {
  if (!model.program() || last_schedule_tick == 0) return;
  const TimedProgram& program = *model.program();
  const MemorySystem& memory = model.system();
  const Index last_stage = std::min(program.stage_at(last_schedule_tick - 1) + 1, program.count());
  Index start = 0;
  for (Index stage = -1; stage <= last_stage; ++stage) {
    const std::vector<TileTransfer> transfers =
        program.commands(stage, last_schedule_tick).transfers;
    const Index ticks = program.transfer_ticks(stage);
    Index all_bytes = 0;
    for (const TileTransfer& transfer : transfers)
      all_bytes += transfer.part.size() * transfer.element_bytes;
    // Only the simple channel moves a tiling's whole bytes at a known rate.
    const auto ticks_over = [&](Index bytes) {
      if (model.tiling() && !memory.depends_on_addresses()) {
        return memory.transfer_ticks(static_cast<double>(bytes));
      }
      const double share = static_cast<double>(bytes) / static_cast<double>(all_bytes);
      return memory.dram_latency + static_cast<Index>(std::ceil(
                                       static_cast<double>(ticks - memory.dram_latency) * share));
    };
    Index moved = 0;
    for (const TileTransfer& transfer : transfers) {
      for (Range run = transfer.run_from(transfer.part.begin); run.size() > 0;
           run = transfer.run_from(run.end)) {
        const Index bytes = run.size() * transfer.element_bytes;
        observe({start + ticks_over(moved += bytes), transfer.is_store, transfer.matrix,
                 transfer.dram_address_of(run.begin), bytes});
      }
    }
    if (stage < last_stage)
      start = stage < 0 ? program.start_of(0) : program.start_after(stage, start);
  }
}

}  // namespace systolic
