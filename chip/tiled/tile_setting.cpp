#include "chip/tiled/tile_setting.hpp"

#include <limits>

#include "base/checked.hpp"
#include "chip/tile_program.hpp"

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

ByMatrix<Index> TileSetting::dram_addresses(const DramTimings* dram) const {
  const auto bytes = [&](MatrixRole matrix) {
    return checked_product(in_dram[matrix].first, in_dram[matrix].second, element_bytes[matrix]);
  };
  const Index alignment = dram == nullptr      ? kBurstBytes
                          : fits_stripe(*dram) ? dram->row_bytes
                                               : dram->stripe_bytes();
  return place_in_dram(bytes(MatrixRole::kA), bytes(MatrixRole::kB), alignment);
}

}  // namespace systolic
