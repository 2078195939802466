#include "workloads/scalesim/timeline.hpp"

#include "workloads/scalesim/quirks.hpp"

namespace systolic::scalesim {
namespace {

/// Up to here, adding up the stages is quicker than the model's closed form.
constexpr Index kLongestWalk = 64;

}  // namespace

Timeline::Timeline(const LayerRun& run)
    : schedule_(run.schedule),
      model_(run.memory),
      stages_(model_.stages().value()),
      first_cycle_(model_.stalls().first_fill - run.stalls.first_fill) {}

Index Timeline::stalls_before(Index stage) {
  if (model_.stalls().between_stages == 0) return 0;
  if (stage < known_stage_ || stage > known_stage_ + kLongestWalk) {
    known_stage_ = stage;
    known_stalls_ =
        model_.ticks_before(stage) - model_.stalls().first_fill - stages_.time(stage).begin;
  }
  for (; known_stage_ < stage; ++known_stage_) {
    known_stalls_ += stall_after(model_.demand(), stages_, known_stage_, model_.system());
  }
  return known_stalls_;
}

Index Timeline::start_of(Index stage) {
  const StallCounts& stalls = model_.stalls();
  if (stage < 0) return -stalls.first_fill;
  if (stage < stages_.count()) {
    return cycles_in(schedule_, stages_.time(stage).begin) + stalls_before(stage);
  }
  const Index end = cycles_in(schedule_, schedule_.total_ticks()) + stalls.between_stages;
  if (stage > stages_.count()) return end + stalls.last_write_back;
  return end + stall_after(model_.demand(), stages_, stage - 1, model_.system());
}

Range Timeline::cycles_of(Index stage) {
  return {first_cycle_ + start_of(stage), first_cycle_ + start_of(stage + 1)};
}

Index Timeline::cycle_of(Operand operand, FoldCycle row) {
  const bool stalls = model_.stalls().between_stages > 0;
  const Index stage = stalls ? stages_.stage_at(row.fold * schedule_.span() + row.cycle) : 0;
  // A read is stamped with the cycle in which it arrives, one after it is made.
  return first_cycle_ + row.fold * fold_cycles(schedule_) + row.cycle + stalls_before(stage) +
         (operand == Operand::kOfmap ? 0 : 1);
}

}  // namespace systolic::scalesim
