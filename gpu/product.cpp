#include "gpu/product.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "gpu/host/launcher.hpp"

namespace systolic::gpu {
namespace {

void check_options(const ProductOptions& options, const Arithmetic& arithmetic) {
  if (options.slice < 1) {
    throw InputError(fmt::format("the slice of k is {}; it must be at least 1", options.slice));
  }
  if (options.fused && (arithmetic.operators != OperatorPair{} || !is_float(arithmetic.dtype))) {
    throw InputError(
        fmt::format("fused multiply-add is for plus_times on floats, not {} on {}; turn it off",
                    arithmetic.operators.name(), kDTypeNames[arithmetic.dtype]));
  }
  if (!options.blocking) return;
  if (options.kernel != Kernel::kBlocked) {
    throw InputError(fmt::format("the {} kernel takes no blocking; choose blocked or leave it out",
                                 kKernelNames[options.kernel]));
  }
  if (const auto flaw = find_flaw(*options.blocking)) {
    throw InputError(fmt::format("the blocking is not valid: {}", *flaw));
  }
}

/// One call of `multiply`: checks the request, settles what it left open, and runs it.
class Call {
 public:
  Call(Context& context, const Arithmetic& arithmetic, Extent extent, const ProductOptions& options)
      : context_(context), extent_(extent), plan_{arithmetic, {}, options.slice} {
    check_options(options, arithmetic);
    plan_.chunk_bytes = buffer_limit(context.device(), options.chunk_bytes, arithmetic.sum_bytes());
    plan_.choice = choose(options);
  }

  Run run(const Operand& a, const Operand& b, const Destination& c) const {
    const Device& device = context_.device();
    if (const auto limit =
            find_exceeded_limit(plan_.choice, device, plan_.arithmetic.entry_bytes())) {
      throw RunError(fmt::format("{} cannot run on {}: {}; choose another kernel",
                                 plan_.choice.name(), device.name, *limit));
    }
    Runtime& runtime = context_.runtime();
    runtime.require(plan_.arithmetic.dtype);
    runtime.take_timing();  // Drops what a failed call may have left.
    const Index chunks = run_product(runtime, plan_, extent_, a, b, c);
    return {plan_.choice.name(), tuned_, chunks, runtime.take_timing()};
  }

 private:
  KernelChoice choose(const ProductOptions& options) {
    const bool is_auto = options.kernel == Kernel::kAuto;
    if (options.blocking || (!is_auto && options.kernel != Kernel::kBlocked)) {
      return {options.kernel, options.blocking};
    }
    // A vector B leaves nothing for a block to share.
    if (is_auto && extent_.n == 1) return {Kernel::kNaive};

    const Device& device = context_.device();
    const Arithmetic& arithmetic = plan_.arithmetic;
    const auto winner =
        context_.tuning().find(device, arithmetic.operators, arithmetic.dtype, classify(extent_));
    tuned_ = winner && (is_auto || winner->blocking) &&
             !find_exceeded_limit(*winner, device, arithmetic.entry_bytes());
    if (winner && tuned_) return *winner;
    return {Kernel::kBlocked, default_blocking(device, extent_, arithmetic.entry_bytes())};
  }

  Context& context_;
  Extent extent_;
  Plan plan_;
  bool tuned_ = false;
};

bool has_no_products(Extent extent) { return extent.m == 0 || extent.k == 0 || extent.n == 0; }

Operand operand_of(const Matrix& matrix) {
  if (!matrix.has_absent_entries()) return {source_of(matrix)};
  return {source_of(matrix), Source(std::as_bytes(matrix.presence()), DType::kBool, matrix.cols())};
}

/// An output is present where the boolean product of the operands' presence is true.
void mark_reached(Context& context, const Matrix& a, const Matrix& b, ProductOptions options,
                  Result& result) {
  options.fused = false;
  const Result reached =
      multiply(context, presence_of(a), presence_of(b), {Operator::kOr, Operator::kAnd}, options);
  std::ranges::copy(reached.matrix.values<Bool>(), result.matrix.presence().begin());
  Timing& timing = result.run.timing;
  timing.kernel_seconds += reached.run.timing.kernel_seconds;
  timing.transfer_seconds += reached.run.timing.transfer_seconds;
  timing.compile_seconds += reached.run.timing.compile_seconds;
  timing.launches += reached.run.timing.launches;
}

void fill(const Destination& destination, Word word, DType dtype) {
  const Matrix element(dtype, 1, 1, word);
  const auto pattern = element.bytes();
  std::size_t offset = 0;
  for (const auto chunk : destination.used_chunks()) {
    for (std::byte& byte : chunk) byte = pattern[offset++ % pattern.size()];
  }
}

}  // namespace

Result multiply(Context& context, const Matrix& a, const Matrix& b, OperatorPair operators,
                const ProductOptions& options) {
  check_can_multiply(a, b);
  const Semiring semiring(operators, a.dtype());
  const Extent extent{a.rows(), a.cols(), b.cols()};
  const DType sum_dtype = accumulator_dtype(a.dtype());
  const Operand left = operand_of(a);
  const Operand right = operand_of(b);
  const bool masked = left.mask || right.mask;
  const Call call(context, {operators, a.dtype(), masked, options.fused}, extent, options);

  Result result{Matrix(sum_dtype, extent.m, extent.n, semiring.zero()), {"none"}};
  if (masked || extent.k == 0) result.matrix.clear_presence();
  if (has_no_products(extent)) return result;
  result.run = call.run(left, right, destination_of(result.matrix));
  if (masked) mark_reached(context, a, b, options, result);
  return result;
}

Run multiply(Context& context, const ChunkedProduct& product, OperatorPair operators,
             const ProductOptions& options) {
  const Semiring semiring(operators, product.dtype);
  const auto [m, k, n] = product.extent;
  const DType sum_dtype = accumulator_dtype(product.dtype);
  const Operand a{{"A", product.a, product.dtype, m, k}};
  const Operand b{{"B", product.b, product.dtype, k, n}};
  const Destination c("C", product.c, sum_dtype, m, n);
  check_no_overlap(a.values, b.values, c);
  const Call call(context, {operators, product.dtype, false, options.fused}, product.extent,
                  options);

  if (!has_no_products(product.extent)) return call.run(a, b, c);
  fill(c, semiring.zero(), sum_dtype);
  return {"none"};
}

}  // namespace systolic::gpu
