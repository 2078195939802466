#pragma once

#include <optional>
#include <string>

#include "chip/mapping.hpp"
#include "streams/convolution.hpp"

namespace systolic {

/// The most layers that a network may have.
inline constexpr Index kMaxLayers = 100'000;

/// A layer of a network: `groups` independent products of one shape.
struct Layer {
  std::string name;
  Shape shape;  ///< Of one group's product.
  Index groups = 1;
  /// If set, A is this input unrolled, and B holds a filter in each column.
  std::optional<Convolution> convolution = std::nullopt;

  /// These throw an InputError for a size below 1, channels or filters that the groups do not
  /// divide, a filter larger than its padded input, or a layer too large to count.
  static Layer gemm(std::string name, Shape shape, Index groups = 1, Index batch = 1);
  /// `input.channels` and `filters` count all groups; the layer's `convolution` is of one.
  static Layer conv(std::string name, Convolution input, Index filters, Index groups = 1);

  Index macs() const { return shape.m * shape.k * shape.n * groups; }
  /// The elements of a group's input that a convolution reads; empty for a GEMM.
  std::optional<Index> distinct_inputs() const {
    return convolution ? std::optional(convolution->distinct_elements()) : std::nullopt;
  }
  /// One group's product.
  ProductWork work(DType dtype) const { return {shape, dtype, distinct_inputs(), convolution}; }

  bool operator==(const Layer&) const = default;
};

}  // namespace systolic
