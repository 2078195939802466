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
  /// Every semiring obeys it. The others, such as a commutative MUL, are merely good to know.
  bool required = true;
};

struct LawOptions {
  /// The values to try besides zero, for a semiring with a narrower domain than its type.
  std::vector<double> samples = {};
  /// How far the two sides may differ, as a share of the larger or of 1, since floats round.
  double tolerance = 0;
};

/// Tries the semiring laws in the accumulator's type, on zero and a few small values (for floats,
/// also some that round). That covers `bool` fully; for other types it is evidence, not proof.
std::vector<Law> test_laws(const Semiring& semiring, const LawOptions& options = {});

/// The required laws that fail, each with its counter-example: none for a true semiring.
std::vector<Law> broken_laws(const Semiring& semiring, const LawOptions& options = {});

}  // namespace systolic
