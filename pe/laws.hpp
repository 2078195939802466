#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pe/semiring.hpp"

namespace systolic {

struct Law {
  std::string_view statement;
  /// The values and both sides, if some values break the law.
  std::optional<std::string> counter_example;
};

/// Tries the semiring laws in the accumulator's type, on zero and a few small values (for floats,
/// also some that round). That covers `bool` fully; for other types it is evidence, not proof.
std::vector<Law> test_laws(const Semiring& semiring);

}  // namespace systolic
