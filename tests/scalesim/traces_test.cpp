// The traces are written address by address and the reports from closed forms, so each tests the
// other: on stalls, short buffers and padding too, of which there is no recorded run.

#include <fmt/format.h>

#include <set>

#include "tests/scalesim/tables.hpp"
#include "workloads/scalesim/scalesim.hpp"
#include "workloads/scalesim/trace_files.hpp"

namespace systolic::test {
namespace {

struct Trace {
  explicit Trace(const std::filesystem::path& path) {
    std::istringstream lines(contents_of(path));
    for (std::string line; std::getline(lines, line);) {
      char* cell = nullptr;
      const auto cycle = static_cast<Index>(std::strtod(line.c_str(), &cell));
      cycles.push_back(cycle);
      widths.insert(std::ranges::count(line, ','));
      while (*cell == ',') {
        const auto address = static_cast<Index>(std::strtod(cell + 1, &cell));
        if (address == -1) continue;
        if (words++ == 0) start = cycle;
        stop = cycle;
        first_seen.emplace(address, cycle);
      }
    }
  }

  std::vector<Index> cycles;
  std::set<Index> widths;
  std::map<Index, Index> first_seen;
  Index words = 0;
  Index start = 0;
  Index stop = 0;
};

void expect_operand_agrees(const std::filesystem::path& folder,
                           const std::map<std::string, std::string>& report,
                           scalesim::Operand operand, bool is_gemm) {
  const bool is_output = operand == scalesim::Operand::kOfmap;
  const std::string_view file = scalesim::kOperandNames[operand];
  const auto figure = [&](const char* memory, const char* what) {
    return std::stol(
        report.at(fmt::format("{} {} {}", memory, file == "FILTER" ? "Filter" : file, what)));
  };
  const Trace sram(folder / fmt::format("{}_SRAM_TRACE.csv", file));
  const Trace dram(folder / fmt::format("{}_DRAM_TRACE.csv", file));
  for (const auto& [memory, trace] : {std::pair{"SRAM", &sram}, {"DRAM", &dram}}) {
    SCOPED_TRACE(fmt::format("{} {}", memory, file));
    EXPECT_EQ(trace->start, figure(memory, "Start Cycle"));
    EXPECT_EQ(trace->stop, figure(memory, "Stop Cycle"));
    EXPECT_EQ(trace->widths.size(), 1);
    EXPECT_TRUE(std::ranges::is_sorted(trace->cycles));
  }
  EXPECT_EQ(dram.words, figure("DRAM", is_output ? "Writes" : "Reads")) << file;
  if (is_gemm && !is_output) {
    EXPECT_EQ(sram.words, figure("SRAM", "Reads")) << file;
  }
  EXPECT_EQ(std::ranges::adjacent_find(sram.cycles), sram.cycles.end()) << file;
  ASSERT_EQ(dram.first_seen.size(), sram.first_seen.size()) << file;
  for (const auto& [address, cycle] : sram.first_seen) {
    ASSERT_TRUE(dram.first_seen.contains(address)) << file << address;
    if (is_gemm && !is_output) {
      ASSERT_LT(dram.first_seen.at(address), cycle) << file << " read before it was fetched";
    }
  }
}

TEST(ScalesimTraces, AgreeWithTheReports) {
  std::mt19937_64 random(1);
  const auto up_to = [&](Index most) { return static_cast<Index>(random() % most) + 1; };
  const ScratchFolder folder;
  int stalled = 0;
  int read_again = 0;
  for (int round = 0; round < 60; ++round) {
    const bool is_gemm = round % 2 == 0;
    const ConfigText config{up_to(9) + 1, up_to(9) + 1,
                            std::string(kDataflowNames.names.at(round % 3)), up_to(2),
                            up_to(3) - 1};
    const std::string layer =
        is_gemm ? fmt::format("g,{},{},{}", up_to(60), up_to(30), up_to(60))
                : fmt::format(
                      "n,h,w,fh,fw,c,f,s,padding,dilation,batch\nc,{},{},{},{},{},{},{},{},{},{}",
                      4 + up_to(8), 4 + up_to(8), up_to(3), up_to(3), up_to(8), up_to(12), up_to(3),
                      up_to(3) - 1, up_to(2), up_to(2));
    SCOPED_TRACE(layer + "\n" + config.text());
    const scalesim::ScalesimOptions job{
        folder.write("c.cfg", config.text()), folder.write("t.csv", layer), {}, folder.path()};
    OutputFile printed("/dev/null");
    run_scalesim(job, printed);

    const auto report = reports_in(folder.path() / "run").at(0);
    const auto traces = folder.path() / "run/layer0";
    for (const auto operand : scalesim::kOperands)
      expect_operand_agrees(traces, report, operand, is_gemm);

    const scalesim::LayerRun run(load_network(*job.topology).at(0),
                                 read_scalesim_config(IniFile(job.config)));
    double bytes = 0;
    for (const auto& path : scalesim::trace_paths(traces))
      bytes += static_cast<double>(file_size(path));
    EXPECT_LE(bytes, trace_bytes(run));
    EXPECT_TRUE(config.bandwidth > 0 || report.at("Stall Cycles") == "0");
    stalled += report.at("Stall Cycles") == "0" ? 0 : 1;
    read_again += std::stol(report.at("DRAM IFMAP Reads")) > run.edge({}).address_end() ? 1 : 0;
  }
  EXPECT_GT(stalled, 5);
  EXPECT_GT(read_again, 0);
}

}  // namespace
}  // namespace systolic::test
