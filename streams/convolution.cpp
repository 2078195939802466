#include "streams/convolution.hpp"

#include <algorithm>
#include <numeric>

namespace systolic {

Index ConvolutionAxis::positions_touched() const {
  // Taps that are `period` apart meet the same residue modulo the stride, `shift` outputs apart.
  // So a tap adds only its last `shift` positions to those of the tap `period` before it.
  const Index common = std::gcd(stride, dilation);
  const Index period = stride / common;
  const Index shift = dilation / common;
  Index touched = 0;
  for (Index tap = 0; tap < filter; ++tap) {
    const Index start = position(0, tap);
    const Index first_new = tap < period ? 0 : std::max<Index>(outputs() - shift, 0);
    const Index first_inside = start >= 0 ? 0 : ceil_div(-start, stride);
    const Index end_inside = start >= input ? 0 : ceil_div(input - start, stride);
    touched +=
        std::max<Index>(std::min(outputs(), end_inside) - std::max(first_new, first_inside), 0);
  }
  return touched;
}

std::optional<Index> Convolution::input_index(Index row, Index col) const {
  const Index line = row / width.outputs();
  const Index tap = col / channels;
  const Index y = height.position(line % height.outputs(), tap / width.filter);
  const Index x = width.position(row % width.outputs(), tap % width.filter);
  if (y < 0 || y >= height.input || x < 0 || x >= width.input) return std::nullopt;
  return ((line / height.outputs() * height.input + y) * width.input + x) * channels +
         col % channels;
}

Index Convolution::distinct_elements() const {
  return batch * height.positions_touched() * width.positions_touched() * channels;
}

}  // namespace systolic
