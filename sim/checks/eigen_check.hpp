#pragma once

#include <optional>
#include <string>

#include "sim/checks/terms_summed.hpp"
#include "streams/problem.hpp"

namespace systolic {

/// Computes the product again with Eigen, and names the first entry of `result` that differs.
/// Dense float sums of products may differ by k·ε·Σ|a||b|; everything else must be equal.
std::optional<std::string> check_with_eigen(const Problem& problem, const Matrix& result,
                                            const TermsSummed& terms = nullptr);

}  // namespace systolic
