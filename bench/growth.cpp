// The whole program on a job and on one ten times as large: time and memory must grow no faster.

#include <fmt/format.h>

#include "bench/harness.hpp"
#include "bench/support/process.hpp"

namespace systolic::bench {
namespace {

// Ten, and room for noise and for data that no longer fit a cache.
constexpr double kMostTimeGrowth = 13;

void report_growth(const std::string& what, Shape small, Shape large, const std::string& flags) {
  if (!is_wanted(what)) return;
  const auto run = [&](Shape shape) {
    return run_program(fmt::format("--m {} --k {} --n {} --threads 1 --check none --quiet {}",
                                   shape.m, shape.k, shape.n, flags),
                       2);
  };
  // What a run of nothing costs is taken off, or it would hide the growth.
  const Usage idle = run({1, 1, 1});
  const Usage before = run(small);
  const Usage after = run(large);
  report_at_most(what + ": time", (after.seconds - idle.seconds) / (before.seconds - idle.seconds),
                 kMostTimeGrowth,
                 fmt::format("{:.2f} s, then {:.2f} s", before.seconds, after.seconds));
  report_at_most(
      what + ": memory", after.peak_megabytes / before.peak_megabytes, 10,
      fmt::format("{:.0f} MB, then {:.0f} MB", before.peak_megabytes, after.peak_megabytes));
}

}  // namespace
}  // namespace systolic::bench

int main() try {
  using namespace systolic;
  using namespace systolic::bench;
  constexpr Shape kTenCubes{2206, 2206, 2206};
  const auto report_fast = [&](const std::string& what, const std::string& flags) {
    report_growth("`fast`, " + what, kCube, kTenCubes, "--engine fast " + flags);
  };
  report_fast("float32 on 32×32 `ws`", "--dtype float32 --array 32x32 --dataflow ws");
  report_fast("int8 on 128×128", "--dtype int8 --array 128x128");
  report_fast("tropical float32", "--dtype float32 --semiring tropical");
  report_fast("boolean", "--semiring boolean");
  report_fast("int64", "");
  report_growth("`fast`, ten times the rows", {16384, 64, 64}, {163840, 64, 64}, "--engine fast");
  for (const std::string engine : {"systemc", "rtl"}) {
    report_growth(fmt::format("`{}`, ten times the ticks", engine), {32, 2048, 32}, {32, 20480, 32},
                  "--engine " + engine);
  }
  report_growth("A waveform of ten times the ticks", {32, 1024, 32}, {32, 10240, 32},
                "--engine fast --dtype int8 --vcd /dev/null");
  report_growth("OpenCL, float32", kCube, kTenCubes, "--engine opencl --dtype float32");
  return all_targets_met() ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
