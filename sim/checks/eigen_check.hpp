#pragma once

#include <optional>
#include <string>

#include "sim/checks/terms_summed.hpp"
#include "streams/problem.hpp"

namespace systolic {

/// Throws the InputError that `check_with_eigen` would for a custom semiring.
void check_eigen_takes(const Semiring& semiring);

/// Computes the product again with Eigen, and names the first entry of `result` that differs.
/// Dense float sums of products may differ by k·ε·Σ|a||b|; everything else must be equal.
/// `seconds` gets the time of Eigen's product alone, without conversions and comparing.
std::optional<std::string> check_with_eigen(const Problem& problem, const Matrix& result,
                                            const TermsSummed& terms = nullptr,
                                            double* seconds = nullptr);

}  // namespace systolic
