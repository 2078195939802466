#pragma once

#include <functional>

#include "matrix/matrix.hpp"

namespace systolic {

/// For a run that stopped early: how many products, from s = 0 on, an output has had.
/// Unset means all k.
using TermsSummed = std::function<Index(Element)>;

}  // namespace systolic
