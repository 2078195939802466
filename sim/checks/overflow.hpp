#pragma once

#include <optional>

#include "sim/checks/terms_summed.hpp"
#include "streams/problem.hpp"

namespace systolic {

/// The first output that wrapping or saturation has made differ from its exact value. A sum that
/// wraps and comes back is exact. Floats and booleans never overflow in this sense.
/// `addend`, if given, is a matrix whose entries were added to the result's.
std::optional<Element> find_overflow(const Problem& problem, const Matrix& result,
                                     const TermsSummed& terms = nullptr,
                                     const Matrix* addend = nullptr);

}  // namespace systolic
