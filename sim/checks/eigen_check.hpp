#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "sim/checks/terms_summed.hpp"
#include "streams/problem.hpp"

namespace systolic {

/// Whether `plus_times` on floats rounds the multiply and the add apart, as the array does.
enum class Rounding : std::uint8_t { kApart, kFused };

/// Throws the InputError that `check_with_eigen` would for a custom semiring.
void check_eigen_takes(const Semiring& semiring);

/// Sums every output again in ascending k, on Eigen's arrays, and names an entry of `result` whose
/// bits or presence differ. For dense `plus_times` on floats, Eigen's own matrix product is a
/// second opinion, from which an entry may differ by what its partial sums can have lost to
/// rounding. `seconds` gets the time of that product, or else of the ordered sum, without the
/// comparing.
std::optional<std::string> check_with_eigen(const Problem& problem, const Matrix& result,
                                            const TermsSummed& terms = nullptr,
                                            double* seconds = nullptr,
                                            Rounding rounding = Rounding::kApart);

}  // namespace systolic
