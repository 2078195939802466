#pragma once

#include <string>

#include "workloads/sweep/sweep.hpp"

namespace systolic {

std::string summary(const NetworkResult& result);
std::string summary(const SweepResult& result);

/// What holds the array back and what would help, in a sentence.
std::string describe_bottleneck(const NetworkCost& cost, const NetworkOptions& options);

}  // namespace systolic
