#include "bench/harness.hpp"

#include <cblas.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdlib>
#include <memory>

#include "matrix/random_matrix.hpp"

namespace systolic::bench {
namespace {

bool targets_met = true;

std::string ratio_text(double ratio) {
  if (ratio >= 1000) return fmt::format("{:.0f}", ratio);
  return ratio > 0 && ratio < 0.15 ? fmt::format("1/{:.0f}", 1 / ratio)
                                   : fmt::format("{:.3g}", ratio);
}

/// `sign` is 1 where more is better, and -1 where less is.
void print_row(const std::string& what, double measured, Target target, double sign,
               const std::string& detail) {
  const auto meets = [&](double bound) { return sign * measured >= sign * bound; };
  const auto bound_text = [&](double bound) { return (sign < 0 ? "≤ " : "") + ratio_text(bound); };
  targets_met = targets_met && meets(target.floor);
  const char* const verdict = !meets(target.floor)                       ? "MISSED"
                              : meets(target.aim.value_or(target.floor)) ? "met"
                                                                         : "floor met";
  fmt::print("| {:<52} | {:>8} | {:>7} | {:>7} | {:<9} | {} |\n", what, ratio_text(measured),
             bound_text(target.floor), target.aim ? bound_text(*target.aim) : "", verdict, detail);
  std::fflush(stdout);
}

double seconds_now() {
  using Seconds = std::chrono::duration<double>;
  if (!is_busy()) return Seconds(std::chrono::steady_clock::now().time_since_epoch()).count();
  timespec own{};
  rusage children{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
  getrusage(RUSAGE_CHILDREN, &children);
  return Seconds(std::chrono::seconds(own.tv_sec + children.ru_utime.tv_sec +
                                      children.ru_stime.tv_sec) +
                 std::chrono::nanoseconds(own.tv_nsec) +
                 std::chrono::microseconds(children.ru_utime.tv_usec + children.ru_stime.tv_usec))
      .count();
}

/// Random float32 operands, and room for C.
struct BlasProduct {
  explicit BlasProduct(Shape shape)
      : m(static_cast<int>(shape.m)),
        k(static_cast<int>(shape.k)),
        n(static_cast<int>(shape.n)),
        a(random_matrix(DType::kFloat32, m, k, 1)),
        b(random_matrix(DType::kFloat32, k, n, 2)),
        c(DType::kFloat32, m, n) {
    openblas_set_num_threads(1);
  }

  int m, k, n;
  Matrix a, b, c;
};

float* floats(Matrix& matrix) { return matrix.values<float>().data(); }

}  // namespace

std::vector<double> best_seconds(const std::vector<Work>& contenders, int rounds) {
  std::vector<double> best(contenders.size(), HUGE_VAL);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const double start = seconds_now();
      contenders[index]();
      best[index] = std::min(best[index], seconds_now() - start);
    }
  }
  return best;
}

Work openblas_sgemm(Shape shape) {
  return [product = std::make_shared<BlasProduct>(shape)] {
    auto& [m, k, n, a, b, c] = *product;
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, floats(a), k, floats(b), n,
                0, floats(c), n);
  };
}

Work openblas_sgemv(Shape shape) {
  return [product = std::make_shared<BlasProduct>(shape)] {
    auto& [m, k, n, a, b, c] = *product;
    if (n == 1) {
      cblas_sgemv(CblasRowMajor, CblasNoTrans, m, k, 1, floats(a), k, floats(b), 1, 0, floats(c),
                  1);
    } else {
      cblas_sgemv(CblasRowMajor, CblasTrans, k, n, 1, floats(b), n, floats(a), 1, 0, floats(c), 1);
    }
  };
}

void report_at_least(const std::string& what, double measured, Target target,
                     const std::string& detail) {
  print_row(what, measured, target, 1, detail);
}

void report_at_most(const std::string& what, double measured, Target target,
                    const std::string& detail) {
  print_row(what, measured, target, -1, detail);
}

void report_rate(const std::string& what, double operations, Target target, const Work& work,
                 int rounds) {
  if (!is_wanted(what)) return;
  static const Work peer = openblas_sgemm(kCube);
  const auto seconds = best_seconds({work, peer}, rounds);
  const double rate = operations / seconds[0];
  const double peer_rate = static_cast<double>(kCube.m * kCube.k * kCube.n) / seconds[1];
  report_at_least(what, rate / peer_rate, target,
                  fmt::format("{:.4g} G/s beside {:.3g} G/s", rate / 1e9, peer_rate / 1e9));
}

bool is_busy() { return std::getenv("SYSTOLIC_BENCH_BUSY") != nullptr; }

bool is_wanted(const std::string& what) {
  const char* const only = std::getenv("SYSTOLIC_BENCH_ONLY");
  return only == nullptr || what.find(only) != std::string::npos;
}

std::string describe_openblas() { return openblas_get_config(); }

bool all_targets_met() { return targets_met; }

}  // namespace systolic::bench
