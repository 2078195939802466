#include "chip/tiled/input_windows.hpp"

#include <algorithm>

namespace systolic {
namespace {

/// How many input pixels lie before an output's first tap, or up to and including its last.
/// It never falls as the output rises.
Index pixels_before(const Convolution& convolution, Index output, bool after_last_tap) {
  const auto& [height, width, channels, batch] = convolution;
  const Index line = output / width.outputs();
  const Index y = height.position(line % height.outputs(), after_last_tap ? height.filter - 1 : 0);
  const Index x = after_last_tap ? width.position(output % width.outputs(), width.filter - 1) + 1
                                 : width.position(output % width.outputs(), 0);
  const Index within = y < 0               ? 0
                       : y >= height.input ? height.input * width.input
                                           : y * width.input + std::clamp<Index>(x, 0, width.input);
  return line / height.outputs() * height.input * width.input + within;
}

}  // namespace

InputWindows::InputWindows(const Convolution& convolution, Index tile) {
  const Index rows = convolution.unrolled_rows();
  const Index full_tiles = ceil_div(rows, tile) - 1;
  last_length = needed(convolution, {full_tiles * tile, rows}).size();
  length = full_tiles == 0 ? last_length : 0;
  // After as many tiles as an image has outputs, they fall on the images as before.
  for (Index index = 0; index < std::min(full_tiles, rows / convolution.batch); ++index) {
    length = std::max(length, needed(convolution, {index * tile, (index + 1) * tile}).size());
  }
}

Range InputWindows::needed(const Convolution& convolution, Range rows) {
  const Index first =
      std::min(pixels_before(convolution, rows.begin, false), convolution.input_pixels() - 1);
  return {first, std::max(pixels_before(convolution, rows.end - 1, true), first + 1)};
}

Range InputWindows::loaded(const Convolution& convolution, Range rows) const {
  const Index size = rows.end == convolution.unrolled_rows() ? last_length : length;
  const Index first = std::min(needed(convolution, rows).begin, convolution.input_pixels() - size);
  return {first, first + size};
}

}  // namespace systolic
