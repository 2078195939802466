// The log semiring multiplies matrices of probabilities by their logarithms, as the forward
// algorithm for hidden Markov models does, so that tiny values do not round to zero.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>
#include <systolic/matrix.hpp>
#include <systolic/product.hpp>
#include <systolic/semiring.hpp>

using namespace systolic;

struct LogSumExp {
  using Value = double;
  static constexpr std::string_view kName = "log_sum_exp";
  static constexpr Value kZero = -std::numeric_limits<double>::infinity();

  static Value add(Value a, Value b) {
    const auto [low, high] = std::minmax(a, b);
    return low == kZero ? high : high + std::log1p(std::exp(low - high));
  }
  static Value multiply(Value a, Value b) { return a + b; }
};

constexpr Shape kShape{5, 12, 7};
// With this added to every logarithm, the probabilities themselves are too small for a double.
constexpr double kShift = -1000;

Matrix shifted(Matrix logarithms) {
  for (double& value : logarithms.values<double>()) value += kShift;
  return logarithms;
}

double largest_error(const Matrix& a, const Matrix& b, const Matrix& c) {
  double largest = 0;
  for (Index i = 0; i < kShape.m; ++i) {
    for (Index j = 0; j < kShape.n; ++j) {
      double sum = 0;
      for (Index s = 0; s < kShape.k; ++s) {
        sum += std::exp(a.values<double>()[i * kShape.k + s]) *
               std::exp(b.values<double>()[s * kShape.n + j]);
      }
      const double error =
          std::fabs(std::log(sum) + 2 * kShift - c.values<double>()[i * kShape.n + j]);
      largest = std::isnan(error) ? HUGE_VAL : std::max(largest, error);
    }
  }
  return largest;
}

int main() try {
  const Semiring semiring = custom_semiring<LogSumExp>();
  const std::vector<Law> broken = broken_laws(semiring, {.tolerance = 1e-12});
  for (const Law& law : broken)
    std::cout << law.statement << ": " << law.counter_example.value_or("") << '\n';
  bool right = broken.empty();

  const Matrix a = random_matrix(DType::kFloat64, kShape.m, kShape.k, 1);
  const Matrix b = random_matrix(DType::kFloat64, kShape.k, kShape.n, 2);
  const Problem problem(shifted(a), shifted(b), semiring);
  for (const std::string_view dataflow : kDataflowNames.names) {
    // The fast engine follows in lockstep, and is compared on every register at every tick.
    const Machine machine{.hardware = {ArraySize{4, 4}, kDataflowNames.parse(dataflow)},
                          .engine = EngineKind::kSystemc,
                          .checks = std::vector{Check::kFast}};
    const ProductResult result = run_product(problem, {machine});
    const double error = largest_error(a, b, result.c);
    std::cout << dataflow << ": largest error " << error << '\n';
    right = right && result.checks.all_agree() && error < 1e-10;
  }
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
