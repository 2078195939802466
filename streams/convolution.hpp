#pragma once

#include <optional>

#include "streams/hardware.hpp"

namespace systolic {

/// How a filter slides along the height or the width of its input.
struct ConvolutionAxis {
  Index input = 1;
  Index filter = 1;
  Index stride = 1;
  Index pad_before = 0;
  Index pad_after = 0;
  Index dilation = 1;

  /// From the filter's first tap to its last.
  Index reach() const { return (filter - 1) * dilation + 1; }
  Index outputs() const { return (input + pad_before + pad_after - reach()) / stride + 1; }
  /// Below 0 or from `input` on, the position is padding.
  Index position(Index output, Index tap) const {
    return output * stride + tap * dilation - pad_before;
  }
  /// How many positions of the input some tap meets.
  Index positions_touched() const;
  bool operator==(const ConvolutionAxis&) const = default;
};

/// A convolution's input, seen as the matrix A: a row for each image and output pixel, and a
/// column for each filter row, filter column and channel, the last of these changing fastest.
struct Convolution {
  ConvolutionAxis height = {};
  ConvolutionAxis width = {};
  Index channels = 1;
  Index batch = 1;

  Index input_pixels() const { return batch * height.input * width.input; }
  Index unrolled_rows() const { return batch * height.outputs() * width.outputs(); }
  Index unrolled_cols() const { return height.filter * width.filter * channels; }
  /// Where A[row][col] is in the batch×height×width×channels input, unless it is padding.
  std::optional<Index> input_index(Index row, Index col) const;
  /// The input elements that A holds at least once.
  Index distinct_elements() const;
  bool operator==(const Convolution&) const = default;
};

}  // namespace systolic
