#pragma once

#include "report/page/value_table.hpp"
#include "workloads/product/product.hpp"

namespace systolic::page {

/// The most cells along a side of a heat map.
inline constexpr Index kHeatMapSide = 64;

/// The whole of a run at low resolution: phases and MACs by stretch of time, and MACs by block.
Json overview_data(const EdgeStreams& streams, const ArrayRun& run);

}  // namespace systolic::page
