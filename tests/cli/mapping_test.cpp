#include <map>
#include <sstream>

#include "tests/cli/program.hpp"

namespace systolic::test {
namespace {

using nlohmann::json;
using testing::Not;

const std::string kOperands = "--m 40 --k 36 --n 28 --dtype float32 ";
const std::string kChip =
    "--array 4x4 --dataflow ws --sram-kb 1 --dram-bandwidth 4 --dram-latency 3 ";
const std::string kJob = kOperands + kChip;

class Mappings : public Program {
 protected:
  Mappings() { folder.write("net.csv", "layer,m,k,n,groups\nfc,40,36,28,2\nout,40,28,3,1\n"); }

  /// A DRAM trace's bytes, under the report's keys.
  json traced(const std::string& name) const {
    std::istringstream lines(folder.read(name));
    std::string line;
    std::getline(lines, line);
    EXPECT_EQ(line, "tick,op,matrix,address,bytes");
    std::map<std::string, Index> bytes{
        {"a_read_bytes", 0}, {"b_read_bytes", 0}, {"c_read_bytes", 0}, {"c_write_bytes", 0}};
    while (std::getline(lines, line)) {
      std::ranges::replace(line, ',', ' ');
      std::string tick;
      std::string op;
      std::string matrix;
      std::string address;
      Index size = 0;
      std::istringstream(line) >> tick >> op >> matrix >> address >> size;
      bytes.at(matrix.append("_").append(op).append("_bytes")) += size;
    }
    return bytes;
  }
};

TEST_F(Mappings, PlainIsTheDefaultAndTheSummaryPointsToBest) {
  const json plain = report(kJob);
  const json best = report(kJob + "--mapping best");
  EXPECT_EQ(plain["mapping"], "plain");
  EXPECT_EQ(plain["ticks_under_best"], best["ticks"]["total"]);
  EXPECT_EQ(plain["dram_lower_bound_bytes"], best["dram_lower_bound_bytes"]);
  for (const std::string& job :
       {kJob, "net net.csv --dtype float32 " + kChip, "sweep net.csv --dtype float32 " + kChip}) {
    EXPECT_THAT(run(job).err, HasSubstr("--mapping best would save")) << job;
    EXPECT_THAT(run(job + "--mapping best").err, Not(HasSubstr("would save"))) << job;
  }
  EXPECT_THAT(run(kOperands + "--array 4x4 --dram-bandwidth 64").err, Not(HasSubstr("would save")));
}

TEST_F(Mappings, TheReportsMappingRepeatsTheRunFromAFlagOrAConfig) {
  const json best = report(kJob + "--mapping best --check rtl,fast --dtype int8");
  const std::string mapping = best["mapping"];
  EXPECT_THAT(mapping, HasSubstr("order="));
  folder.write("chip.ini", "[hardware]\nmapping = " + mapping + "\n");
  for (const std::string& flag : {"--mapping " + mapping, std::string("--config chip.ini")}) {
    const json again = report(kJob + "--dtype int8 --engine fast " + flag);
    for (const char* key : {"mapping", "ticks", "dram", "sram", "energy_pj"})
      EXPECT_EQ(again[key], best[key]);
    EXPECT_EQ(again["memory"]["timing"], "quick");
  }
  EXPECT_EQ(best["memory"]["timing"], "clocked");
}

TEST_F(Mappings, NoMappingOrMemoryChangesABit) {
  const std::string c = run(kOperands).out;
  for (const std::string flags :
       {"--mapping best --dataflow best", "--objective energy", "--mapping m=7,k=5,n=6,order=knm",
        "--sram-banks 2 --check fast"}) {
    const auto outcome =
        run(kOperands + "--array 4x4 --dataflow is --sram-kb 1 --dram lpddr4 " + flags);
    EXPECT_EQ(outcome.status, 0) << flags << outcome.err;
    EXPECT_EQ(outcome.out, c) << flags;
    EXPECT_THAT(outcome.err, HasSubstr("from the clocked memory"));
  }
}

TEST_F(Mappings, EveryCommandTakesThem) {
  folder.write("ring.edges", "0 1 1\n1 2 1\n2 3 1\n3 4 1\n4 5 1\n5 0 1\n");
  const std::string flags = " " + kChip + "--mapping m=2,k=4,n=4";
  const std::string used = "m=2,k=4,n=4,order=mnk,keep=none";
  EXPECT_EQ(report("graph apsp ring.edges" + flags)["mapping"], used);
  EXPECT_EQ(report("compare --m 6 --k 6 --n 6 --dtype int8" + flags)["modelled"]["mapping"], used);
  const json net = report("net net.csv --values --engine systemc" + flags);
  EXPECT_EQ(net["layers"][0]["mapping"], used);
  EXPECT_EQ(report("sweep net.csv" + flags)["designs"][0]["ticks"], net["total"]["ticks"]);
}

TEST_F(Mappings, AConvolutionRunsFromItsWindowsOnTheClockedMemory) {
  folder.write("conv.csv",
               "layer,height,width,filter_height,filter_width,channels,filters,stride,padding\nc,9,"
               "8,3,3,3,5,2,1\n");
  const std::string job = "net conv.csv " + kChip + "--mapping m=4,k=9,n=4";
  const json values = report(job + " --values --engine systemc");
  EXPECT_EQ(values["checks"]["direct_convolution"], true);
  EXPECT_EQ(values["dram"], report(job)["dram"]);
  EXPECT_GT(values["dram"]["a_read_bytes"], 9 * 8 * 3);
}

TEST_F(Mappings, AConvolutionWhoseWindowDoesNotFitIsUnrolled) {
  folder.write(
      "conv.csv",
      "layer,height,width,filter_height,filter_width,channels,filters,stride\nc,4,20,3,3,16,2,1\n");
  const json values =
      report("net conv.csv --array 4x4 --sram-kb 0.25 --dram ddr4 --values --engine systemc");
  EXPECT_THAT(values["layers"][0]["mapping"].get<std::string>(), HasSubstr("input=unrolled"));
  EXPECT_EQ(values["checks"]["direct_convolution"], true);
}

TEST_F(Mappings, ARunOnTheClockedMemoryIsCompleteOnlyAtItsOwnEnd) {
  const std::string job =
      "--m 20 --k 20 --n 20 --array 4x4 --dtype int8 --sram-kb 0.25 --dram ddr4 --engine systemc "
      "--check fast,eigen ";
  const Index total = report(job)["ticks"]["total"];
  EXPECT_EQ(report(job + "--ticks " + std::to_string(total))["complete"], true);
  for (const Index stop : {total - 1, total / 2}) {
    EXPECT_EQ(report(job + "--ticks " + std::to_string(stop))["complete"], false);
  }
}

TEST_F(Mappings, TheDramTraceAddsUpToTheReport) {
  for (const std::string& job :
       {kJob, kOperands, kJob + "--ticks 2000", kJob + "--mapping best --engine fast",
        kJob + "--mapping best --engine systemc", kJob + "--mapping best --ticks 2000",
        kOperands + "--array 4x4 --dram ddr4", "net net.csv " + kChip,
        "net net.csv --mapping best " + kChip}) {
    const json dram = report(job + " --dram-trace t.csv")["dram"];
    EXPECT_EQ(traced("t.csv"), dram) << job;
  }
}

TEST_F(Mappings, TheWaveformShowsTheQueues) {
  ASSERT_EQ(run(kJob + "--mapping best --engine systemc --vcd q.vcd").status, 0);
  const std::string busy =
      R"(awk '$5 == "read_queue" { q = $4 } $2 == q && $1 != "b0" { n++ } END { print (n > 10) }' q.vcd)";
  EXPECT_EQ(shell(busy).out, "1\n");
  ASSERT_EQ(run(kJob + "--engine systemc --vcd q.vcd").status, 0);
  EXPECT_THAT(folder.read("q.vcd"), Not(HasSubstr("read_queue")));
}

TEST_F(Mappings, ALongStallIsSkipped) {
  for (const std::string flags : {"", "--mapping best", "--engine rtl --check systemc"}) {
    const json stalled =
        report("--m 2 --k 2 --n 2 --dram-latency 1000000000000 --trace-events e.jsonl " + flags);
    EXPECT_EQ(stalled["ticks"]["total"], 2'000'000'000'005) << flags;
    EXPECT_EQ(std::ranges::count(folder.read("e.jsonl"), '\n'), 8);
  }
}

TEST_F(Mappings, WhatCannotRunIsRefusedWithItsCause) {
  expect_refusals({
      {kJob + "--mapping m=8,k=8,n=32",
       "the B scratchpad has 1024 bytes, but the mapping m=8,k=8,n=28,order=mnk,keep=none needs "
       "1792 bytes"},
      {"net net.csv " + kChip + "--mapping m=40", "layer 'fc': the A scratchpad has 1024 bytes"},
      {kOperands + "--array 4x4 --mapping m=8,k=8", "under os a sum stays in its PE"},
      {kJob + "--mapping quick", "write plain, best, or tiles"},
      {kJob + "--objective area", "ticks, energy"},
      {kJob + "--dram ddr4", "give it or --dram-bandwidth, not both"},
      {kOperands + "--dram ddr5", "hbm2, ddr4, lpddr4"},
      {kOperands + "--sram-banks 0", "--sram-banks"},
      {kOperands + "--sram-banks 4 --mapping plain", "use --mapping best"},
      {kOperands + "--sram-banks 4 --sram-kb 0.001", "the A scratchpad has 1 bytes"},
      {"--m 30000 --k 30000 --n 30000 --array 4x4 --sram-kb 1 --dram-trace x.csv", "--force-trace"},
      {"$AB --dram-trace a.csv", "a.csv"},
      {"net net.csv --dram-trace net.csv", "net.csv"},
  });
}

}  // namespace
}  // namespace systolic::test
