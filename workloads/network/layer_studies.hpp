// What is worked out from a network's layers once each has its mapping.
#pragma once

#include "base/output_file.hpp"
#include "workloads/network/network.hpp"

namespace systolic {

/// Layers with the same key cost the same.
using LayerKey = std::array<Index, 18>;
LayerKey key_of(const Layer& layer);

/// The chip that runs a layer as it was planned.
Chip chip_of(const LayerResult& entry, const NetworkOptions& options);

/// For `NetworkResult::ticks_under_best`. In a long network, only the layers that stall most are
/// searched.
std::optional<Index> network_ticks_under_best(const NetworkResult& result);

/// Opens `options.dram_trace` as `file`, and fills it. Each layer's groups follow the last layer's
/// in DRAM, as in time.
void write_dram_trace(const NetworkResult& result, std::optional<OutputFile>& file);

}  // namespace systolic
