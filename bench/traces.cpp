// Writing a waveform: the fast engine, its snapshots and the VCD's text, all through `run_product`.
// The file is /dev/null, so that the figure is the writer's and not the disk's.

#include <fmt/format.h>

#include "bench/harness.hpp"
#include "matrix/random_matrix.hpp"
#include "workloads/product/product.hpp"

namespace {

using namespace systolic;
using namespace systolic::bench;

void report_vcd(DType dtype, Dataflow dataflow) {
  const std::string what = fmt::format("VCD, {} on 32×32 `{}`, M PE-ticks a second",
                                       kDTypeNames[dtype], kDataflowNames[dataflow]);
  if (!is_wanted(what)) return;
  constexpr Index kSide = 32;
  constexpr Index kLength = 2048;
  const bool streams_k = dataflow == Dataflow::kOutputStationary;
  const Shape shape{streams_k ? kSide : kLength, streams_k ? kLength : kSide, kSide};
  const Problem problem(random_matrix(dtype, shape.m, shape.k, 1),
                        random_matrix(dtype, shape.k, shape.n, 2));
  ProductOptions options;
  options.machine.hardware = {ArraySize{kSide, kSide}, dataflow};
  options.machine.engine = EngineKind::kFast;
  options.machine.checks.emplace();
  options.machine.threads = 1;
  options.traces.vcd = "/dev/null";
  double pe_ticks = 0;
  const auto seconds =
      best_seconds({[&] { pe_ticks = run_product(problem, options).array->pe_ticks; }});
  report_at_least(what, pe_ticks / seconds[0] / 1e6, {8, 20}, "");
}

}  // namespace

int main() {
  for (const DType dtype : {DType::kInt8, DType::kInt64, DType::kFloat32, DType::kFloat64}) {
    report_vcd(dtype, Dataflow::kOutputStationary);
    report_vcd(dtype, Dataflow::kWeightStationary);
  }
  return all_targets_met() ? 0 : 1;
}
