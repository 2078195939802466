#pragma once

#include "base/index.hpp"

namespace systolic {

/// A count, for arithmetic that may leave 64 bits or whole numbers.
constexpr double real(Index count) { return static_cast<double>(count); }

}  // namespace systolic
