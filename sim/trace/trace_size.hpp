#pragma once

#include "sim/observer.hpp"
#include "streams/edge_streams.hpp"

namespace systolic {

// Rough sizes in bytes, found without running anything.
double estimate_vcd_bytes(const EdgeStreams& streams, const TraceWindow& window);
double estimate_event_bytes(const EdgeStreams& streams, const TraceWindow& window);

}  // namespace systolic
