#include "workloads/network/layer_values.hpp"

#include <fmt/format.h>

#include "matrix/random_matrix.hpp"
#include "sim/checks/direct_convolution.hpp"
#include "sim/checks/lockstep.hpp"
#include "workloads/network/layer_studies.hpp"

namespace systolic {
namespace {

constexpr Index kMostGroupsRun = 1'000'000;
constexpr std::uint64_t kFnvStart = 0xCBF29CE484222325;
constexpr std::uint64_t kFnvPrime = 0x100000001B3;

std::uint64_t hashed(std::uint64_t hash, const Matrix& outputs) {
  visit_dtype(outputs.dtype(), [&]<class T>(T) {
    for (const T value : outputs.values<T>()) hash = (hash ^ to_word(value)) * kFnvPrime;
  });
  return hash;
}

ProductOptions product_options(const LayerResult& entry, const NetworkOptions& options) {
  ProductOptions product{.machine = options.machine,
                         .distinct_a = entry.layer.distinct_inputs(),
                         .convolution = entry.layer.convolution,
                         .finds_headroom = false};
  product.machine.set_chip(chip_of(entry, options));
  return product;
}

}  // namespace

void check_tensors_fit(const Layer& layer, DType dtype) {
  if (layer.groups > kMostGroupsRun) {
    throw InputError(fmt::format("{} groups are too many to run with values; the limit is {}",
                                 layer.groups, kMostGroupsRun));
  }
  const auto [m, k, n] = layer.shape;
  check_matrix_size("its A", m, k, dtype);
  check_matrix_size("its B", k, n, dtype);
  check_matrix_size("its C", m, n, accumulator_dtype(dtype));
  if (const auto& convolution = layer.convolution) {
    check_matrix_size("its input", convolution->input_pixels(), convolution->channels, dtype);
  }
}

Matrix unroll(const Convolution& convolution, const Matrix& input) {
  Matrix unrolled(input.dtype(), convolution.unrolled_rows(), convolution.unrolled_cols());
  const Index element = byte_size(input.dtype());
  const Index pixel = convolution.channels * element;
  std::byte* next = unrolled.bytes().data();
  for (Index row = 0; row < unrolled.rows(); ++row) {
    for (Index col = 0; col < unrolled.cols(); col += convolution.channels, next += pixel) {
      if (const auto index = convolution.input_index(row, col)) {
        std::memcpy(next, &input.bytes()[*index * element], pixel);
      }
    }
  }
  return unrolled;
}

void run_layer_values(LayerResult& entry, Index place, const NetworkOptions& options,
                      const Messages& messages) {
  const Layer& layer = entry.layer;
  const auto& convolution = layer.convolution;
  const auto [m, k, n] = layer.shape;
  ProductOptions product = product_options(entry, options);
  LayerValues values{kFnvStart};
  std::optional<Cost> counted;
  for (Index group = 0; group < layer.groups; ++group) {
    if (const Progress& progress = options.machine.progress) {
      product.machine.progress = [&](double share) {
        progress((static_cast<double>(group) + share) / static_cast<double>(layer.groups));
      };
      product.machine.progress(0);
    }
    const auto tensor = [&](Index rows, Index cols, Index which) {
      return random_matrix(options.dtype, rows, cols, options.seed + group * kFnvPrime,
                           static_cast<std::uint32_t>(2 * place + which));
    };
    Matrix input =
        convolution ? tensor(convolution->input_pixels(), convolution->channels, 0) : Matrix();
    const Problem problem(convolution ? unroll(*convolution, input) : tensor(m, k, 0),
                          tensor(k, n, 1));
    const ProductResult result = run_product(problem, product, messages);

    values.checksum = hashed(values.checksum, result.c);
    values.overflow = values.overflow || result.overflow;
    values.seconds += result.seconds;
    for (const auto& [check, difference] : result.checks) {
      if (!values.checks[check]) values.checks[check] = difference;
    }
    const bool has_array_bits = !options.machine.opencl.options.fused;
    if (convolution && has_array_bits && !result.checks.empty() && !values.direct_difference) {
      values.convolved_directly = true;
      values.direct_difference = compare_results(
          problem.semiring(), kEngineNames[result.engine], result.c, "a direct convolution",
          convolve_directly(*convolution, input, problem.b()));
    }
    if (result.array) counted = counted.value_or(Cost{}) += *result.array;
  }
  if (counted) static_cast<Cost&>(entry) = *counted;
  entry.values = values;
}

}  // namespace systolic
