// The simulator's engines beside OpenBLAS. Times include building the engine and taking C.

#include "workloads/engines.hpp"

#include <fmt/format.h>

#include "bench/harness.hpp"
#include "matrix/random_matrix.hpp"

namespace {

using namespace systolic;
using namespace systolic::bench;

EdgeStreams streams_for(Shape shape, std::string_view semiring, DType dtype,
                        const Hardware& hardware = {}) {
  return {Problem(random_matrix(dtype, shape.m, shape.k, 1),
                  random_matrix(dtype, shape.k, shape.n, 2), OperatorPair::parse(semiring)),
          Schedule(shape, hardware)};
}

Work run(EngineKind kind, const EdgeStreams& streams, int threads = 1) {
  return [=] {
    const auto engine = make_engine(kind, streams, {threads});
    engine->advance(streams.schedule().total_ticks());
    engine->take_result();
  };
}

void report_fast(const std::string& what, std::string_view semiring, DType dtype, double target,
                 const Hardware& hardware = {}) {
  report_rate("fast, " + what, static_cast<double>(kCube.m * kCube.k * kCube.n), target,
              run(EngineKind::kFast, streams_for(kCube, semiring, dtype, hardware)));
}

void report_fast_engine() {
  report_fast("float32", "arithmetic", DType::kFloat32, 0.4);
  report_fast("tropical float32", "tropical", DType::kFloat32, 0.3);
  report_fast("boolean", "boolean", DType::kBool, 8);
  report_fast("untuned pair (max_absdiff float32)", "max_absdiff", DType::kFloat32, 1.0 / 40);
  report_fast("untuned pair (plus_min int64)", "plus_min", DType::kInt64, 1.0 / 40);
  for (const Index side : {32, 128}) {
    for (const std::string_view dataflow : kDataflowNames.names) {
      report_fast(fmt::format("float32 on {0}x{0} {1}", side, dataflow), "arithmetic",
                  DType::kFloat32, 0.4, {ArraySize{side, side}, kDataflowNames.parse(dataflow)});
    }
  }
  const EdgeStreams cube = streams_for(kCube, "arithmetic", DType::kFloat32);
  const auto seconds =
      best_seconds({run(EngineKind::kFast, cube, 1), run(EngineKind::kFast, cube, 2)}, 21);
  report_at_least("fast, float32, two threads over one", seconds[0] / seconds[1], 1.6,
                  fmt::format("{:.1f} ms beside {:.1f} ms", seconds[1] * 1e3, seconds[0] * 1e3));
}

void report_clocked_engine(EngineKind kind, DType dtype, double target) {
  const EdgeStreams streams = streams_for({32, 4096, 32}, "arithmetic", dtype);
  report_rate(fmt::format("{}, {} on 32x32, PE-ticks", kEngineNames[kind], kDTypeNames[dtype]),
              static_cast<double>(32L * 32 * streams.schedule().total_ticks()), target,
              run(kind, streams));
}

void report_systemc_set_up() {
  const EdgeStreams streams = streams_for({128, 1, 128}, "arithmetic", DType::kInt64);
  const auto seconds = best_seconds({[&] { make_engine(EngineKind::kSystemc, streams); }}, 3);
  report_at_most("systemc, 128x128 built and torn down, seconds", seconds[0], 2, "");
}

}  // namespace

int main() {
  report_fast_engine();
  report_clocked_engine(EngineKind::kSystemc, DType::kFloat32, 1.0 / 4000);
  report_clocked_engine(EngineKind::kRtl, DType::kInt8, 1.0 / 2700);
  report_clocked_engine(EngineKind::kRtl, DType::kInt64, 1.0 / 2700);
  report_systemc_set_up();
  return all_targets_met() ? 0 : 1;
}
