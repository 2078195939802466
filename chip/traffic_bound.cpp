#include "chip/traffic_bound.hpp"

#include <cmath>

#include "base/real.hpp"

namespace systolic {

Index traffic_lower_bound(const MemoryModel& model) {
  const auto& [shape, dtype, distinct_a, convolution] = model.work();
  const Scratchpads sizes = model.demand().sizes();
  const Index each_once = sizes.a + sizes.b + sizes.c;
  const auto pads = model.system().sram_bytes;
  if (!pads || shape.empty()) return each_once;

  const double operand = real(byte_size(dtype));
  const double sum = real(byte_size(accumulator_dtype(dtype)));
  // One element of a convolution's input stands for an element of A under each tap.
  const double taps = convolution ? real(shape.k) / real(convolution->channels) : 1;
  const double a = std::min(operand / taps, real(sizes.a) / real(shape.m) / real(shape.k));
  // A PE has four registers for operands and three for sums, and the skew delays as much again.
  const auto [rows, cols] = model.schedule().array();
  const double in_array = real(rows) * real(cols) * (4 * operand + 3 * sum) +
                          (2 * real(rows) * real(rows) + real(cols) * real(cols)) * operand;
  const double on_chip = real(pads->a) + real(pads->b) + real(pads->c) + in_array;
  const double products = real(shape.m) * real(shape.k) * real(shape.n);
  const double bound = 2 * products * std::sqrt(a * operand * sum / on_chip) - 2 * on_chip;
  return bound > real(each_once) ? static_cast<Index>(bound) : each_once;
}

}  // namespace systolic
