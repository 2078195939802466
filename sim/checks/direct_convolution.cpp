#include "sim/checks/direct_convolution.hpp"

namespace systolic {
namespace {

template <class T>
void add_scaled(std::span<Accumulator<T>> sums, T scale, const T* weights) {
  using Sum = Accumulator<T>;
  for (std::size_t filter = 0; filter < sums.size(); ++filter) {
    if constexpr (kIsBool<T>) {
      sums[filter] |= scale & weights[filter];
    } else if constexpr (kIsInteger<T>) {
      using Bits = std::make_unsigned_t<Sum>;
      sums[filter] =
          static_cast<Sum>(static_cast<Bits>(sums[filter]) +
                           static_cast<Bits>(scale) * static_cast<Bits>(weights[filter]));
    } else {
      sums[filter] += static_cast<Sum>(scale) * static_cast<Sum>(weights[filter]);
    }
  }
}

/// One output pixel, whose window begins at `corner` of the image.
template <class T>
void convolve_window(const Convolution& convolution, const T* image, Element corner,
                     const T* weights, std::span<Accumulator<T>> sums) {
  const auto& [height, width, channels, batch] = convolution;
  for (Index down = 0; down < height.filter; ++down) {
    for (Index across = 0; across < width.filter; ++across, weights += channels * sums.size()) {
      const Index y = corner.row + down * height.dilation;
      const Index x = corner.col + across * width.dilation;
      if (y < 0 || y >= height.input || x < 0 || x >= width.input) continue;
      for (Index channel = 0; channel < channels; ++channel) {
        add_scaled(sums, image[(y * width.input + x) * channels + channel],
                   weights + channel * sums.size());
      }
    }
  }
}

}  // namespace

Matrix convolve_directly(const Convolution& convolution, const Matrix& input,
                         const Matrix& filters) {
  const ConvolutionAxis& height = convolution.height;
  const ConvolutionAxis& width = convolution.width;
  Matrix output(accumulator_dtype(input.dtype()), convolution.unrolled_rows(), filters.cols());
  visit_dtype(input.dtype(), [&]<class T>(T) {
    std::span<Accumulator<T>> rest = output.values<Accumulator<T>>();
    for (Index image = 0; image < convolution.batch; ++image) {
      const T* pixels =
          &input.values<T>()[image * height.input * width.input * convolution.channels];
      for (Index y = 0; y < height.outputs(); ++y) {
        for (Index x = 0; x < width.outputs(); ++x, rest = rest.subspan(filters.cols())) {
          const Element corner{y * height.stride - height.pad_before,
                               x * width.stride - width.pad_before};
          convolve_window(convolution, pixels, corner, filters.values<T>().data(),
                          rest.first(filters.cols()));
        }
      }
    }
  });
  return output;
}

}  // namespace systolic
