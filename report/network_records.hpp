#pragma once

// The rows of `net` and `sweep`. docs/networks.md explains the columns.

#include "report/record.hpp"
#include "workloads/sweep/sweep.hpp"

namespace systolic {

/// A record for each layer, and a last one named `total`. All have the same fields.
std::vector<Record> network_records(const NetworkResult& result);
Record design_record(const DesignResult& design, const NetworkOptions& options);

std::string network_csv(const NetworkResult& result);
std::string sweep_csv(const SweepResult& result);

}  // namespace systolic
