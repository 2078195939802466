#include "bench/harness.hpp"

#include <cblas.h>
#include <fmt/format.h>

#include <chrono>
#include <memory>

#include "matrix/random_matrix.hpp"

namespace systolic::bench {
namespace {

bool targets_met = true;

std::string ratio_text(double ratio) {
  return ratio > 0 && ratio < 0.05 ? fmt::format("1/{:.0f}", 1 / ratio)
                                   : fmt::format("{:.3g}", ratio);
}

void print_line(const std::string& what, double measured, std::string_view relation, double target,
                bool met, const std::string& detail) {
  targets_met = targets_met && met;
  fmt::print("{:<52} {:>7} {} {:<7} {:<6} {}\n", what, ratio_text(measured), relation,
             ratio_text(target), met ? "ok" : "MISSED", detail);
  std::fflush(stdout);
}

}  // namespace

std::vector<double> best_seconds(const std::vector<Work>& contenders, int rounds) {
  std::vector<double> best(contenders.size(), HUGE_VAL);
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const auto start = std::chrono::steady_clock::now();
      contenders[index]();
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      best[index] = std::min(best[index], taken.count());
    }
  }
  return best;
}

Work openblas_sgemm(Shape shape) {
  openblas_set_num_threads(1);
  const auto a = std::make_shared<Matrix>(random_matrix(DType::kFloat32, shape.m, shape.k, 1));
  const auto b = std::make_shared<Matrix>(random_matrix(DType::kFloat32, shape.k, shape.n, 2));
  const auto c = std::make_shared<Matrix>(DType::kFloat32, shape.m, shape.n);
  const auto m = static_cast<int>(shape.m);
  const auto k = static_cast<int>(shape.k);
  const auto n = static_cast<int>(shape.n);
  return [=] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a->values<float>().data(), k,
                b->values<float>().data(), n, 0, c->values<float>().data(), n);
  };
}

void report_at_least(const std::string& what, double measured, double target,
                     const std::string& detail) {
  print_line(what, measured, ">=", target, measured >= target, detail);
}

void report_at_most(const std::string& what, double measured, double target,
                    const std::string& detail) {
  print_line(what, measured, "<=", target, measured <= target, detail);
}

void report_rate(const std::string& what, double operations, double target, const Work& work) {
  const auto seconds = best_seconds({work, openblas_sgemm(kCube)});
  const double rate = operations / seconds[0];
  const double peer_rate = static_cast<double>(kCube.m * kCube.k * kCube.n) / seconds[1];
  report_at_least(what, rate / peer_rate, target,
                  fmt::format("{:.3g} G/s beside {:.3g} G/s", rate / 1e9, peer_rate / 1e9));
}

bool all_targets_met() { return targets_met; }

}  // namespace systolic::bench
