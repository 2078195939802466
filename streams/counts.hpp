#pragma once

// Closed forms: what a run counts, without clocking anything.

#include "streams/schedule.hpp"

namespace systolic {

struct TickCounts {
  Index load = 0;
  Index compute = 0;
  Index drain = 0;
  Index stall = 0;

  Index total() const { return load + compute + drain + stall; }
  bool operator==(const TickCounts&) const = default;
};

/// Elements moved between the array and its buffers. Padding is never counted.
struct SramCounts {
  Index a_reads = 0;
  Index b_reads = 0;
  Index c_writes = 0;
  Index c_reads = 0;

  bool operator==(const SramCounts&) const = default;
};

/// The counts of ticks 1 to `tick`, which is at most the schedule's total.
TickCounts count_ticks(const Schedule& schedule, Index tick);
SramCounts count_sram(const Schedule& schedule, Index tick);

/// The share of PEs that carry data, over all folds; 0 when there are none.
double mapping_efficiency(const Schedule& schedule);

}  // namespace systolic
