#pragma once

#include <optional>
#include <string_view>

#include "pe/pe.hpp"

namespace systolic {

/// A is m×k and B is k×n.
struct Shape {
  Index m = 0;
  Index k = 0;
  Index n = 0;

  bool empty() const { return m == 0 || k == 0 || n == 0; }
  bool operator==(const Shape&) const = default;
};

struct ArraySize {
  Index rows = 1;
  Index cols = 1;

  /// Reads `32x32`, `32X32` or `32×32`; throws an InputError otherwise.
  static ArraySize parse(std::string_view text);

  Index pes() const { return rows * cols; }
  bool operator==(const ArraySize&) const = default;
};

/// The longest side that an array may have on any engine.
inline constexpr Index kMaxArraySide = Index{1} << 30;

/// The array that a product runs on.
struct Hardware {
  /// Without a size, just large enough for one fold.
  std::optional<ArraySize> array = std::nullopt;
  Dataflow dataflow = Dataflow::kOutputStationary;
  Readout readout = Readout::kParallel;
  /// A fold starts while the last is still in the array.
  bool overlap = false;

  /// Throws an InputError for an array that cannot be built.
  void validate() const;
};

/// The readout applies to `os` alone, so it is dropped for the others.
Hardware with_dataflow(Hardware hardware, Dataflow dataflow);

}  // namespace systolic
