#pragma once

#include <memory>

#include "sim/clocked/grid.hpp"

namespace systolic {

/// An engine that feeds a hardware model through its ports, a clock edge at a time. Its counts
/// are what it sees on those ports, never the closed forms.
std::unique_ptr<Engine> make_clocked_engine(std::string_view name, EdgeStreams streams,
                                            std::unique_ptr<Grid> grid,
                                            const EngineOptions& options = {});

}  // namespace systolic
