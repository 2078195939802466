#pragma once

#include "sim/clocked/edge_ports.hpp"
#include "sim/clocked/grid.hpp"
#include "sim/pe_array.hpp"

namespace systolic {

/// Feeds a hardware model through its ports, a clock edge at a time. Its counts are what it sees on
/// those ports, never the closed forms. The streams, and the ports if any, must outlive it.
std::unique_ptr<PeArray> make_grid_array(const EdgeStreams& streams, std::unique_ptr<Grid> grid,
                                         EdgePorts* ports = nullptr);

}  // namespace systolic
