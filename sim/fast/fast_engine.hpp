#pragma once

#include <memory>

#include "sim/engine.hpp"

namespace systolic {

/// The same machine as the SystemC grid, vectorised and threaded. `advance` makes exactly the
/// products that fall in those ticks, each output's in the array's order, and in between holds
/// sums in CPU registers. It keeps one sum for each output; only while it is stepped a few ticks
/// at a time does it keep anything for each PE. As with any engine, one thread at a time may use
/// it.
std::unique_ptr<Engine> make_fast_engine(EdgeStreams streams, const EngineOptions& options = {});

}  // namespace systolic
