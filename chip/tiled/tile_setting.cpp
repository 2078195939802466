#include "chip/tiled/tile_setting.hpp"

#include <limits>

namespace systolic {

TileSetting::TileSetting(const ProductWork& product, const Schedule& untiled,
                         const MemorySystem& system)
    : work(product),
      memory(system),
      array(untiled.array()),
      mode(untiled.mode()),
      overlap(untiled.overlap()),
      along(array_dimensions(mode.dataflow)),
      has_windows(product.has_windows()),
      sides(sides_of(product.shape)),
      element_bytes{{byte_size(product.dtype), byte_size(product.dtype),
                     byte_size(accumulator_dtype(product.dtype))}} {
  constexpr Index kNoLimit = std::numeric_limits<Index>::max();
  const auto [a, b, c] = system.sram_bytes.value_or(Scratchpads{kNoLimit, kNoLimit, kNoLimit});
  capacity = {{a, b, c}};
  for (const MatrixRole matrix : kMatrixRoles) {
    in_dram[matrix] = {sides[kSides[matrix][0]], sides[kSides[matrix][1]]};
  }
  if (has_windows)
    in_dram[MatrixRole::kA] = {work.convolution->input_pixels(), work.convolution->channels};
}

}  // namespace systolic
