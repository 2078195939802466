#pragma once

// The whole of a run at low resolution, for runs too long to watch.

#include <vector>

#include "chip/cost.hpp"
#include "workloads/product/activity.hpp"

namespace systolic {

/// What happened up to the tick `end`, since the stretch before.
struct Stretch {
  Index end = 0;
  TickCounts ticks;
  Index macs = 0;
};

struct RunOverview {
  /// On the quick calculation's clock, so a run on the clocked memory may end at another tick.
  std::vector<Stretch> stretches;
  MacMap macs;
};

/// As far as the run went, which must be a tick at least. `most_blocks` is that of `map_macs`.
RunOverview overview_of(const EdgeStreams& streams, const ArrayRun& run, Index most_blocks);

}  // namespace systolic
