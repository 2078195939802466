#include "tests/gpu/support.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "matrix/number_format.hpp"

namespace systolic::test {
namespace {

constexpr const char* kRerunVariable = "SYSTOLIC_TEST_RERUN";

}  // namespace

gpu::Context& shared_context() {
  // Never destroyed, as a driver's own statics may be gone by then.
  static auto* const context = new gpu::Context("", "");
  return *context;
}

Semiring semiring_of(std::string_view name, DType dtype) {
  return {OperatorPair::parse(name), dtype};
}

Problem fresh_problem(Shape shape, const Semiring& semiring, Spice spice) {
  static std::mt19937_64 random(1);
  return random_problem(shape, semiring, spice, random);
}

testing::AssertionResult same_matrix(const Matrix& found, const Matrix& expected) {
  if (found == expected) return testing::AssertionSuccess();
  if (found.rows() != expected.rows() || found.cols() != expected.cols() ||
      found.dtype() != expected.dtype()) {
    return testing::AssertionFailure() << "the shape or type differs";
  }
  for (Index index = 0; index < found.size(); ++index) {
    const Element at{index / found.cols(), index % found.cols()};
    const auto text = [&](const Matrix& matrix) {
      return format_number(matrix.word(at), {matrix.dtype()}) +
             (matrix.present(at) ? "" : " (absent)");
    };
    if (text(found) == text(expected)) continue;
    return testing::AssertionFailure()
           << fmt::format("C[{}][{}] is {}, not {}", at.row, at.col, text(found), text(expected));
  }
  return testing::AssertionFailure() << "a NaN has other bits";
}

gpu::Run expect_exact(Shape shape, const Semiring& semiring, const gpu::ProductOptions& options,
                      Spice spice) {
  const Problem problem = fresh_problem(shape, semiring, spice);
  const gpu::Result result =
      gpu::multiply(shared_context(), problem.a(), problem.b(), semiring.operators(), options);
  const Matrix expected = scalar_fold(problem);
  EXPECT_TRUE(same_matrix(result.matrix, expected))
      << fmt::format("{}, {} on {}, {}x{}x{}", result.run.kernel, semiring.operators().name(),
                     kDTypeNames[semiring.dtype()], shape.m, shape.k, shape.n);
  EXPECT_EQ(result.matrix.presence().size(), expected.presence().size());
  return result.run;
}

std::vector<gpu::ProductOptions> every_kernel() {
  using enum gpu::Kernel;
  return {{kNaive},
          {kMultipass},
          {kVec4},
          {kTiled16},
          {kBlocked, gpu::Blocking{gpu::Family::kCpu, 2, 2, 3, 2, 8}},
          {kBlocked, gpu::Blocking{gpu::Family::kGpu, 4, 2, 3, 2, 4, 8}},
          {kAuto}};
}

std::string run_error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const RunError& error) {
    return error.what();
  }
  return "no error";
}

ScratchFolder::Outcome rerun_this_test(const ScratchFolder& folder, const std::string& launcher) {
  const auto* test = testing::UnitTest::GetInstance()->current_test_info();
  // AddressSanitizer wants to be loaded first, but a launcher may preload a library.
  auto outcome = folder.shell(fmt::format(
      "{}=1 ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\" env {} '{}' "
      "--gtest_color=no --gtest_filter={}.{}",
      kRerunVariable, launcher, std::filesystem::read_symlink("/proc/self/exe").string(),
      test->test_suite_name(), test->name()));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("[  PASSED  ] 1 test"));
  return outcome;
}

bool is_rerun() { return std::getenv(kRerunVariable) != nullptr; }

}  // namespace systolic::test
