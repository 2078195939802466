#pragma once

#include "report/page/value_table.hpp"
#include "workloads/product/overview.hpp"

namespace systolic::page {

/// The most cells along a side of a heat map.
inline constexpr Index kHeatMapSide = 64;

/// The whole of a run at low resolution: phases and MACs by stretch of time, and MACs by block.
Json overview_data(const RunOverview& overview, const ArrayRun& run);

}  // namespace systolic::page
