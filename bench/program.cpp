// The whole program's start-up and peak memory, and the speed of reading text.

#include <fmt/format.h>
#include <unistd.h>

#include "bench/harness.hpp"
#include "bench/support/process.hpp"
#include "matrix/random_matrix.hpp"
#include "workloads/product/operands.hpp"

namespace {

using namespace systolic;
using namespace systolic::bench;

double peak_megabytes(const std::string& arguments) {
  return run_program("--engine fast --check none --quiet " + arguments).peak_megabytes;
}

void report_small_runs() {
  for (const std::string engine : {"auto", "fast", "rtl"}) {
    const Usage usage = run_program("--m 2 --k 2 --n 2 --quiet --engine " + engine, 30);
    report_at_most(fmt::format("A 2×2 run's whole process on `{}`, ms", engine),
                   usage.seconds * 1e3, 20, fmt::format("{:.0f} MB", usage.peak_megabytes));
  }
}

void report_memory(const std::string& what, const std::string& arguments, double data_megabytes) {
  const double peak = peak_megabytes(arguments);
  report_at_most(what + ", over 3× data + 50 MB", peak / (3 * data_megabytes + 50), 1,
                 fmt::format("{:.0f} MB for {:.0f} MB of data", peak, data_megabytes));
}

void write_table(const std::filesystem::path& path, DType dtype, Index rows, Index cols) {
  OutputFile file(path);
  // A row at a time: a child's peak memory starts from this process's.
  for (Index row = 0; row < rows; ++row) {
    Matrix values = random_matrix(dtype, 1, cols, row);
    for (Index col = 0; col < cols && dtype == DType::kInt64; ++col) {
      values.values<Index>()[col] *= 1 + (row * 7919 + col * 104729) % 100000;
    }
    write_matrix(file, MatrixFormat::kCsv, values, false);
  }
  file.commit();
}

void report_all() {
  report_small_runs();
  report_memory("Memory, float32 2048³", "--m 2048 --k 2048 --n 2048 --dtype float32", 50.3);
  report_memory("Memory, int8 256×65536×256", "--m 256 --k 65536 --n 256 --dtype int8", 33.8);
  report_memory("Memory, 10⁹ ticks on 1×1",
                "--m 1000 --k 1000 --n 1000 --dtype float32 --array 1x1", 12);
  report_memory("Memory, 10⁹ ticks in 10⁶ ws folds",
                "--m 1000 --k 1000 --n 1000 --dtype float32 --array 1x1 --dataflow ws", 12);

  constexpr Index kSide = 2048;
  const auto path_for = [&](DType dtype) { return std::filesystem::path(kDTypeNames[dtype]); };
  for (const DType dtype : {DType::kFloat64, DType::kInt64})
    write_table(path_for(dtype), dtype, kSide, kSide);
  write_table("column", DType::kInt64, kSide, 1);
  const double peak = peak_megabytes("--a float64 --b column");
  report_at_most("Memory, reading text, over the matrix's size", peak / (8e-6 * kSide * kSide), 3,
                 fmt::format("{:.0f} MB", peak));
  for (const DType dtype : {DType::kFloat64, DType::kInt64}) {
    const double megabytes = static_cast<double>(std::filesystem::file_size(path_for(dtype))) / 1e6;
    const auto seconds = best_seconds({[&] { load_matrix({path_for(dtype)}, {{}, dtype}); }}, 5);
    report_at_least(fmt::format("Reading {} text, MB a second", kDTypeNames[dtype]),
                    megabytes / seconds[0], 150, fmt::format("{:.0f} MB", megabytes));
  }
}

}  // namespace

int main() try {
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("systolic-bench-{}", getpid());
  std::filesystem::create_directory(folder);
  std::filesystem::current_path(folder);
  report_all();
  std::filesystem::remove_all(folder);
  return all_targets_met() ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
