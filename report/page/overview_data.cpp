#include "report/page/overview_data.hpp"

namespace systolic::page {

Json overview_data(const RunOverview& overview, const ArrayRun& run) {
  Json stretches = Json::array();
  for (const auto& [end, ticks, macs] : overview.stretches) {
    stretches.push_back({{"end", end},
                         {"load", ticks.load},
                         {"compute", ticks.compute},
                         {"drain", ticks.drain},
                         {"stall", ticks.stall},
                         {"macs", macs}});
  }
  const MacMap& map = overview.macs;
  return {{"stretches", stretches},
          {"wholeTicks", run.total_ticks()},
          {"macs",
           {{"rows", run.schedule.array().rows},
            {"cols", run.schedule.array().cols},
            {"block", {map.block.rows, map.block.cols}},
            {"values", map.macs}}}};
}

}  // namespace systolic::page
