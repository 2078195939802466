#pragma once

#include <span>
#include <string>

#include "gpu/tuner.hpp"

namespace systolic {

/// Marks the one that is used by default.
std::string list_devices_text(std::span<const gpu::Device> devices);

/// Every candidate on every shape, with the winners marked.
std::string tuning_table(const gpu::Tuning& tuning);

}  // namespace systolic
