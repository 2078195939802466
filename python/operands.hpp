#pragma once

#include "python/arrays.hpp"
#include "workloads/product/settings.hpp"

namespace systolic::python {

/// A and B, and the settings that choose their semiring.
struct Operands {
  Operands(nb::handle left, nb::handle right) : a(left), b(right) {}

  Settings settings() { return {"", {semiring_setting(pair), dtype_setting(dtype)}}; }

  Semiring semiring() const {
    const DType natural = promote(a.natural_dtype(false), b.natural_dtype(false));
    return {pair, dtype.value_or(pair.add_is_logical() ? DType::kBool : natural)};
  }

  /// A sparse or broadcast array may stand for gigabytes, so call this before reading either.
  Shape checked_shape() const {
    const DType type = semiring().dtype();
    const Sides left = a.checked_sides(type);
    const Sides right = b.checked_sides(type);
    check_sides_multiply(left, right, type);
    return {left.first, left.second, right.second};
  }

  ArrayFile a;
  ArrayFile b;
  OperatorPair pair;
  std::optional<DType> dtype;
};

}  // namespace systolic::python
