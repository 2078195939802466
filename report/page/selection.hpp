#pragma once

// What a page keeps of a result that would take it beyond 10 MB. Totals stay those of the whole.

#include "workloads/sweep/sweep.hpp"

namespace systolic::page {

/// The slowest layers, in their order, with very long names cut short.
NetworkResult select_layers(const NetworkResult& result);

/// The fastest and leanest designs, then the rest of the front, then a sample of the others.
SweepResult select_designs(const SweepResult& result);

}  // namespace systolic::page
