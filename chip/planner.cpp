#include "chip/planner.hpp"

#include <exception>

#include "base/real.hpp"
#include "chip/memory_model.hpp"
#include "chip/tiled/search.hpp"
#include "chip/traffic_bound.hpp"

namespace systolic {
namespace {

constexpr Rank kNoLimit{HUGE_VAL, HUGE_VAL};

ArrayRun predict(const Chip& chip, const ProductWork& work, const std::optional<Tiling>& tiling) {
  auto memory = std::make_shared<const MemoryModel>(chip, work, tiling);
  const Schedule schedule = memory->schedule();
  Counts counts{count_ticks(schedule, schedule.total_ticks()),
                count_sram(schedule, schedule.total_ticks()),
                {work.shape.m * work.shape.k * work.shape.n}};
  counts.ticks.stall = memory->stalls().total();
  return {chip, schedule, work.dtype, std::move(memory), counts};
}

Rank rank_of(const ArrayRun& run, const Mapping& mapping) {
  const double ticks = real(run.counts.ticks.total());
  if (mapping.objective == Objective::kEnergy) return {run.energy.total(), ticks};
  if (mapping.objective == Objective::kTraffic) return {real(run.dram.total()), ticks};
  return {ticks, real(run.dram.total())};
}

/// Empty only if nothing reaches an objective of `limit`.
std::optional<ArrayRun> best_run(const Chip& chip, const ProductWork& work, double limit) {
  if (work.shape.empty()) return predict(chip, work, Tiling{});
  std::optional<ArrayRun> plain;
  std::exception_ptr misfit;
  try {
    if (!chip.memory.depends_on_addresses()) plain = predict(chip, work, std::nullopt);
  } catch (const ScratchpadTooSmall&) {
    misfit = std::current_exception();
  }
  const Rank to_beat =
      std::min(plain ? rank_of(*plain, chip.mapping) : kNoLimit, Rank{limit, HUGE_VAL});
  if (const auto tiling = search_tilings(chip, work, to_beat)) return predict(chip, work, tiling);
  if (plain || std::isfinite(limit)) return plain;
  if (misfit) std::rethrow_exception(misfit);
  // Even the smallest tiles do not fit, and their error says what they need.
  return predict(chip, work, Tiling{.tile = {{1, 1, 1}}, .unrolls = true});
}

std::optional<ArrayRun> mapped_run(const Chip& chip, const ProductWork& work, double limit) {
  if (chip.policy() == Mapping::Policy::kBest) return best_run(chip, work, limit);
  const bool is_plain = chip.policy() == Mapping::Policy::kPlain;
  return predict(chip, work, is_plain ? std::nullopt : std::optional(chip.mapping.tiling));
}

}  // namespace

ArrayRun plan_run(const Chip& chip, const ProductWork& work, bool best_dataflow) {
  chip.memory.validate();
  if (!best_dataflow) return mapped_run(chip, work, HUGE_VAL).value();
  const auto rank = [&](const ArrayRun& run) {
    return std::tuple(rank_of(run, chip.mapping).first, run.counts.ticks.total(),
                      run.energy.total());
  };
  std::optional<ArrayRun> best;
  Chip candidate = chip;
  for (const Dataflow dataflow :
       {Dataflow::kOutputStationary, Dataflow::kWeightStationary, Dataflow::kInputStationary}) {
    candidate.hardware = with_dataflow(chip.hardware, dataflow);
    try {
      auto run = mapped_run(candidate, work, best ? std::get<0>(rank(*best)) : HUGE_VAL);
      if (run && (!best || rank(*run) < rank(*best))) best = std::move(run);
    } catch (const ScratchpadTooSmall&) {
      if (!best && dataflow == Dataflow::kInputStationary) throw;
    }
  }
  return best.value();
}

std::optional<Index> ticks_when_tiled(Chip chip, const ProductWork& work, Index at_most) {
  // No tiling makes the array itself any quicker.
  if (work.shape.empty() || Schedule(work.shape, chip.hardware).total_ticks() > at_most) {
    return std::nullopt;
  }
  chip.mapping = {};
  const auto tiling = search_tilings(chip, work, {real(at_most), HUGE_VAL});
  return tiling ? std::optional(MemoryModel(chip, work, tiling).total_ticks()) : std::nullopt;
}

Headroom headroom_of(const Chip& chip, const MemoryModel& model) {
  Headroom headroom{.traffic_lower_bound = traffic_lower_bound(model)};
  if (model.system().is_ideal()) return headroom;
  headroom.stall_free_bandwidth = model.stall_free_bandwidth();
  if (chip.policy() == Mapping::Policy::kPlain) {
    headroom.ticks_under_best =
        ticks_when_tiled(settled_chip(chip, model.schedule().mode().dataflow, std::nullopt),
                         model.work(), ticks_worth_advice(model.total_ticks()));
  }
  return headroom;
}

Chip settled_chip(Chip chip, Dataflow dataflow, const std::optional<Tiling>& tiling) {
  chip.hardware = with_dataflow(chip.hardware, dataflow);
  chip.mapping = {tiling ? Mapping::Policy::kTiled : Mapping::Policy::kPlain,
                  tiling.value_or(Tiling{})};
  return chip;
}

ArrayRun predict_run(const Chip& chip, Shape shape, DType dtype, std::optional<Index> distinct_a) {
  return plan_run(chip, {shape, dtype, distinct_a});
}

}  // namespace systolic
