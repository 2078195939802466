#include <cmath>

#include "tests/gpu/support.hpp"

namespace systolic::test {
namespace {

using enum DType;
using gpu::Blocking;
using gpu::Family;
using gpu::Kernel;
using testing::StartsWith;

std::string product_text(const Problem& problem, const gpu::ProductOptions& options = {}) {
  const Semiring& semiring = problem.semiring();
  return text_of(
      gpu::multiply(shared_context(), problem.a(), problem.b(), semiring.operators(), options)
          .matrix,
      semiring.integer_infinities());
}

TEST(Product, EveryKernelIsExactAtAwkwardSizes) {
  for (const auto& options : every_kernel()) {
    for (const Shape shape : {Shape{1, 1, 1}, Shape{1, 40, 1}, Shape{17, 1, 3}, Shape{16, 16, 16},
                              Shape{15, 17, 33}, Shape{49, 35, 67}, Shape{101, 3, 130}}) {
      expect_exact(shape, semiring_of("arithmetic"), options);
    }
  }
}

TEST(Product, EveryKernelIsExactOnInfinitiesNanAndSubnormals) {
  for (const auto& options : every_kernel()) {
    for (int round = 0; round < 5; ++round) {
      expect_exact({19, 3, 70}, semiring_of("arithmetic"), options, {.extremes = true});
    }
  }
}

TEST(Product, EveryKernelSkipsAbsentEntries) {
  for (const auto& options : every_kernel()) {
    for (const Shape shape : {Shape{13, 2, 37}, Shape{19, 21, 70}}) {
      expect_exact(shape, semiring_of("tropical", kInt16), options, {true, true});
    }
  }
}

TEST(Product, EitherOperandAloneMayHaveAbsentEntries) {
  EXPECT_EQ(product_text(problem_of("_,_/1,_", "2,3/4,5", "tropical", kInt16)), "_,_/3,4");
  EXPECT_EQ(product_text(problem_of("2,3/4,5", "_,0/_,_", "tropical", kInt16)), "_,2/_,4");
}

TEST(Product, AbsentEntriesAreSkippedInEverySizeOfSum) {
  for (const DType dtype : {kBool, kFloat32, kFloat64}) {
    expect_exact({13, 3, 37}, semiring_of("times_plus", dtype), {}, {true, true});
  }
}

TEST(Product, TheBlockedKernelServesTheCommonSemiringsAndEveryType) {
  const std::vector<std::pair<const char*, DType>> cases{
      {"plus_times", kInt8},  {"or_and", kBool},        {"min_plus", kInt64},
      {"max_plus", kFloat16}, {"max_min", kFloat64},    {"min_max", kBFloat16},
      {"max_times", kInt32},  {"min_times", kInt64},    {"xor_and", kBool},
      {"plus_pair", kInt16},  {"plus_sqdiff", kFloat32}};
  for (const auto& [name, dtype] : cases) {
    for (const Spice spice : {Spice{}, Spice{.extremes = true}}) {
      const gpu::Run run = expect_exact({14, 5, 70}, semiring_of(name, dtype), {}, spice);
      EXPECT_THAT(run.kernel, StartsWith("blocked"));
    }
  }
}

TEST(Product, UncommonPairsRunOnEveryKernel) {
  const std::vector<std::pair<const char*, DType>> cases{
      {"and_absdiff", kFloat64}, {"times_max", kInt8},    {"xor_second", kFloat16},
      {"min_sqdiff", kInt32},    {"max_absdiff", kInt64}, {"plus_xor", kBool},
      {"or_first", kBFloat16}};
  const auto kernels = every_kernel();
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const auto [name, dtype] = cases.at(index);
    expect_exact({18, 3, 21}, semiring_of(name, dtype), kernels[index], {.extremes = true});
  }
}

TEST(Product, TheDefaultsForAGpuAreExact) {
  gpu::Device device = shared_context().device();
  device.kind = gpu::DeviceKind::kGpu;
  device.compute_units = 2;
  for (const Shape shape : {Shape{70, 19, 65}, Shape{131, 20, 132}}) {
    const Blocking blocking = gpu::default_blocking(device, {shape.m, shape.k, shape.n}, 4);
    const auto run = expect_exact(shape, semiring_of("arithmetic"), {Kernel::kBlocked, blocking});
    EXPECT_THAT(run.kernel, StartsWith("blocked gpu"));
  }
}

TEST(Product, AnEdgeTileIsWhole) {
  const Matrix a(kFloat32, 16, 64, to_word(1.0F));
  for (float scale = 1; const auto& options : every_kernel()) {
    const Matrix b(kFloat32, 64, 500, to_word(scale));
    EXPECT_TRUE(same_matrix(gpu::multiply(shared_context(), a, b, {}, options).matrix,
                            Matrix(kFloat32, 16, 500, to_word(64 * scale++))));
  }
}

TEST(Product, EveryKernelHonoursTheTropicalSemiring) {
  for (const auto& options : every_kernel()) {
    const auto tropical = [&](std::string_view a, std::string_view b) {
      return product_text(problem_of(a, b, "tropical", kFloat32), options);
    };
    EXPECT_EQ(tropical("2", "3"), "5");
    EXPECT_EQ(tropical("0,4/inf,0", "0,4/inf,0"), "0,4/inf,0");
    EXPECT_EQ(tropical("nan,2/2,nan", "0/0"), "2/2");
  }
}

TEST(Product, WithNothingToMultiplyNothingIsLaunched) {
  for (const auto& options : every_kernel()) {
    for (const Shape shape : {Shape{2, 0, 2}, Shape{0, 3, 2}, Shape{2, 3, 0}}) {
      const gpu::Run run = expect_exact(shape, semiring_of("tropical"), options);
      EXPECT_EQ(run.kernel, "none");
      EXPECT_EQ(run.timing.launches, 0);
    }
  }
}

TEST(Product, MultipassLaunchesOnceASlice) {
  for (const auto& [slice, launches] : {std::pair<Index, Index>{1, 300},
                                        {7, 43},
                                        {150, 2},
                                        {std::numeric_limits<Index>::max(), 1}}) {
    const auto run = expect_exact({3, 300, 5}, semiring_of("arithmetic"),
                                  {.kernel = Kernel::kMultipass, .slice = slice});
    EXPECT_EQ(run.timing.launches, launches);
  }
}

TEST(Product, FusingRoundsOnce) {
  const Problem problem = fresh_problem({7, 50, 9}, semiring_of("arithmetic"));
  Matrix expected(kFloat32, 7, 9);
  for (Index index = 0; index < expected.size(); ++index) {
    float& sum = expected.values<float>()[index];
    for (Index s = 0; s < 50; ++s) {
      sum = std::fma(problem.a().values<float>()[index / 9 * 50 + s],
                     problem.b().values<float>()[s * 9 + index % 9], sum);
    }
  }
  ASSERT_NE(expected, scalar_fold(problem));
  EXPECT_TRUE(same_matrix(
      gpu::multiply(shared_context(), problem.a(), problem.b(), {}, {.fused = true}).matrix,
      expected));
}

TEST(Product, AContextBuildsAProgramOnceAndAccountsForItsTime) {
  gpu::Context context("", "");
  const Problem problem = fresh_problem({20, 20, 20}, semiring_of("arithmetic"));
  const auto run = [&] {
    return gpu::multiply(context, problem.a(), problem.b(), {}, {Kernel::kVec4});
  };
  const gpu::Result first = run();
  const gpu::Result second = run();
  EXPECT_EQ(second.matrix, first.matrix);
  EXPECT_EQ(second.run.kernel, "vec4");
  EXPECT_GT(first.run.timing.compile_seconds, 0);
  EXPECT_EQ(second.run.timing.compile_seconds, 0);
  EXPECT_GT(second.run.timing.kernel_seconds, 0);
  EXPECT_GT(second.run.timing.transfer_seconds, 0);
}

TEST(Product, BadRequestsAreExplained) {
  const Matrix square(kInt32, 2, 2);
  const auto error = [&](const Matrix& b, const gpu::ProductOptions& options = {}) {
    return input_error_of([&] { gpu::multiply(shared_context(), square, b, {}, options); });
  };
  EXPECT_THAT(error(Matrix(kInt32, 3, 2)), HasSubstr("A is 2x2 and B is 3x2"));
  EXPECT_THAT(error(Matrix(kInt8, 2, 2)), HasSubstr("A is int32 and B is int8"));
  EXPECT_THAT(error(square, {.slice = 0}), HasSubstr("at least 1"));
  EXPECT_THAT(error(square, {.chunk_bytes = 3}), HasSubstr("use at least 4"));
  EXPECT_THAT(error(square, {.fused = true}), HasSubstr("plus_times on floats"));
  EXPECT_THAT(error(square, {Kernel::kNaive, Blocking{}}), HasSubstr("takes no blocking"));
  EXPECT_THAT(error(square, {Kernel::kBlocked, Blocking{.width = 3}}), HasSubstr("width must be"));
  EXPECT_THAT(error(square, {Kernel::kBlocked, Blocking{.item_rows = 0}}),
              HasSubstr("item_rows is 0"));
  EXPECT_THAT(run_error_of([&] {
                gpu::multiply(shared_context(), square, square, {},
                              {Kernel::kBlocked, Blocking{Family::kGpu, 1024, 1024}});
              }),
              HasSubstr("work-groups of 1048576"));
}

}  // namespace
}  // namespace systolic::test
