#pragma once

#include <string>
#include <vector>

#include "workloads/sweep/sweep.hpp"

namespace systolic {

std::string summary(const NetworkResult& result);
std::string summary(const SweepResult& result);

/// One for each layer in which a sum overflowed.
std::vector<std::string> overflow_warnings(const NetworkResult& result);

/// What holds the array back and what would help, in a sentence.
std::string describe_bottleneck(const NetworkCost& cost, const NetworkOptions& options);

}  // namespace systolic
