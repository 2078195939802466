#pragma once

// A sweep's parts as dictionaries of plain values, which travel to workers and into checkpoints.
// They name no file, so a worker needs none. Each `read_data` undoes its `to_data` exactly.

#include <nanobind/nanobind.h>

#include "workloads/sweep/sweep.hpp"

namespace systolic::python {

/// All that a design's cost depends on, besides the design and the layers.
nanobind::dict to_data(NetworkOptions options);
void read_data(nanobind::handle data, NetworkOptions& options);

/// Without its number, which says only where it stands in one sweep.
nanobind::dict to_data(Design design);
void read_data(nanobind::handle data, Design& design);

nanobind::dict to_data(NetworkCost cost);
void read_data(nanobind::handle data, NetworkCost& cost);

}  // namespace systolic::python
