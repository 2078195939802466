// The whole program's peak memory, and the speed of reading text.

#include <fmt/format.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/harness.hpp"
#include "matrix/error.hpp"
#include "matrix/random_matrix.hpp"
#include "workloads/operands.hpp"

namespace {

using namespace systolic;
using namespace systolic::bench;

/// Runs the program on the fast engine, with its result thrown away.
double peak_megabytes(const std::string& arguments) {
  std::string shell = "sh";
  std::string option = "-c";
  std::string command =
      "exec \"$0\" --engine fast --check none --quiet --out /dev/null " + arguments;
  std::string program = SYSTOLIC_PROGRAM;
  std::vector<char*> argv{shell.data(), option.data(), command.data(), program.data(), nullptr};
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (posix_spawnp(&child, "sh", nullptr, nullptr, argv.data(), environ) != 0 ||
      wait4(child, &status, 0, &usage) != child || status != 0) {
    throw RunError("the program failed on " + arguments);
  }
  return static_cast<double>(usage.ru_maxrss) / 1000;
}

void report_memory(const std::string& what, const std::string& arguments, double data_megabytes) {
  const double peak = peak_megabytes(arguments);
  report_at_most(what + ", over 3x data + 50 MB", peak / (3 * data_megabytes + 50), 1,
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

void report_all(const std::filesystem::path& folder) {
  report_memory("memory, float32 2048^3", "--m 2048 --k 2048 --n 2048 --dtype float32", 50.3);
  report_memory("memory, int8 256x65536x256", "--m 256 --k 65536 --n 256 --dtype int8", 33.8);
  report_memory("memory, 10^9 ticks on 1x1",
                "--m 1000 --k 1000 --n 1000 --dtype float32 --array 1x1", 12);
  report_memory("memory, 10^9 ticks in 10^6 ws folds",
                "--m 1000 --k 1000 --n 1000 --dtype float32 --array 1x1 --dataflow ws", 12);

  constexpr Index kSide = 2048;
  const auto path_for = [&](DType dtype) { return folder / kDTypeNames[dtype]; };
  for (const DType dtype : {DType::kFloat64, DType::kInt64})
    write_table(path_for(dtype), dtype, kSide, kSide);
  write_table(folder / "column", DType::kInt64, kSide, 1);
  const double peak = peak_megabytes(fmt::format(
      "--a '{}' --b '{}'", path_for(DType::kFloat64).string(), (folder / "column").string()));
  report_at_most("memory, reading text, over the matrix's size", peak / (8e-6 * kSide * kSide), 3,
                 fmt::format("{:.0f} MB", peak));
  for (const DType dtype : {DType::kFloat64, DType::kInt64}) {
    const double megabytes = static_cast<double>(std::filesystem::file_size(path_for(dtype))) / 1e6;
    const auto seconds = best_seconds({[&] { load_matrix({path_for(dtype)}, {{}, dtype}); }}, 5);
    report_at_least(fmt::format("reading {} text, MB a second", kDTypeNames[dtype]),
                    megabytes / seconds[0], 150, fmt::format("{:.0f} MB", megabytes));
  }
}

}  // namespace

int main() try {
  const auto folder =
      std::filesystem::temp_directory_path() / fmt::format("systolic-bench-{}", getpid());
  std::filesystem::create_directory(folder);
  report_all(folder);
  std::filesystem::remove_all(folder);
  return all_targets_met() ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
