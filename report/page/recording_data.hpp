#pragma once

#include "report/page/matrix_data.hpp"
#include "streams/edge_streams.hpp"
#include "workloads/product/recording.hpp"

namespace systolic::page {

/// The registers as recorded, with what the schedule says they stand for. script/data.d.ts
/// describes the layout.
Json recording_data(const Recording& recording, const EdgeStreams& streams, ValueTable& values);

/// The values of i, s and j that the recorded PEs work on.
struct TermRanges {
  Range i;
  Range s;
  Range j;
};
TermRanges recorded_terms(const Recording& recording, const Schedule& schedule);

/// For each output of a crop, row by row, the tick without stalls that makes its last product.
Json finishing_ticks(const Schedule& schedule, Crop crop);

}  // namespace systolic::page
