#pragma once

#include <string>

#include "workloads/compare.hpp"

namespace systolic {

/// For people: what is modelled, then what is measured.
std::string comparison_table(const Problem& problem, const Comparison& comparison);

/// A row for the modelled array and one for each backend; `basis` tells them apart.
std::string comparison_csv(const Comparison& comparison);

/// `reference`, `agrees`, `DISAGREES` or `skipped`.
std::string_view agreement(const Comparison& comparison, const BackendRun& backend);

}  // namespace systolic
