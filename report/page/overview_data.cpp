#include "report/page/overview_data.hpp"

#include "chip/memory_clock.hpp"
#include "workloads/product/activity.hpp"

namespace systolic::page {
namespace {

constexpr Index kMostStretches = 240;

/// Operands with absent entries are read through once for each stretch, so huge ones get fewer.
Index count_stretches(const Problem& problem) {
  if (!problem.has_absent_entries()) return kMostStretches;
  return std::clamp<Index>((Index{1} << 30) / (problem.a().size() + problem.b().size()), 8,
                           kMostStretches);
}

}  // namespace

Json overview_data(const EdgeStreams& streams, const ArrayRun& run) {
  const Index total = run.counts.ticks.total();
  Index length = ceil_div(total, count_stretches(streams.problem()));
  // Stretches that cut folds unevenly would show a pattern that is not in the run.
  if (const Index period = run.schedule.period();
      length * 4 > period && run.counts.ticks.stall == 0) {
    length = ceil_div(length, period) * period;
  }
  std::vector<Index> ends;
  std::vector<Index> schedule_ends;
  for (MemoryClock clock(run.memory); clock.tick() < total;) {
    clock.advance(std::min(length, total - clock.tick()));
    ends.push_back(clock.tick());
    schedule_ends.push_back(clock.schedule_tick());
  }
  const std::vector<Index> macs = count_macs_until(streams, schedule_ends);
  Json stretches = Json::array();
  TickCounts before;
  for (std::size_t index = 0; index < ends.size(); ++index) {
    TickCounts ticks = count_ticks(run.schedule, schedule_ends[index]);
    ticks.stall = ends[index] - schedule_ends[index];
    stretches.push_back({{"end", ends[index]},
                         {"load", ticks.load - before.load},
                         {"compute", ticks.compute - before.compute},
                         {"drain", ticks.drain - before.drain},
                         {"stall", ticks.stall - before.stall},
                         {"macs", macs[index] - (index == 0 ? 0 : macs[index - 1])}});
    before = ticks;
  }
  const MacMap map = map_macs(streams, kHeatMapSide);
  return {{"stretches", stretches},
          {"wholeTicks", run.total_ticks()},
          {"macs",
           {{"rows", run.schedule.array().rows},
            {"cols", run.schedule.array().cols},
            {"block", {map.block.rows, map.block.cols}},
            {"values", map.macs}}}};
}

}  // namespace systolic::page
