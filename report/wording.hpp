#pragma once

// Phrases that the summaries and tables share.

#include <string>

#include "chip/memory_system.hpp"
#include "gpu/device.hpp"
#include "streams/problem.hpp"
#include "streams/schedule.hpp"

namespace systolic {

/// "1 tick", "2 ticks".
std::string counted(Index count, std::string_view noun);
std::string percent(double share);
/// With a unit that suits it.
std::string format_seconds(double seconds);
std::string format_bytes(Index bytes);
std::string format_energy(double picojoules);

std::string describe(const Semiring& semiring);
std::string describe(const Problem& problem);
std::string describe(const Schedule& schedule);
std::string describe(const MemorySystem& memory);
std::string describe(const gpu::Device& device);

}  // namespace systolic
