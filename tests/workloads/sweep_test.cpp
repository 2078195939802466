#include "workloads/sweep/sweep.hpp"

#include "report/json_report.hpp"
#include "report/network_records.hpp"
#include "tests/support/engine_cases.hpp"
#include "tests/support/property.hpp"

namespace systolic::test {
namespace {

std::vector<Layer> two_layers() {
  return {Layer::gemm("g", {40, 70, 20}), Layer::conv("c", {{9, 3}, {9, 3}, 8}, 12)};
}

SweepOptions small_space() {
  SweepOptions options;
  options.space.add("pes", "12");
  options.space.add("array", "4x3,8x8");
  options.space.add("sram_kb", "1,4:2:8");
  options.space.add("dram-bandwidth", "2,inf");
  return options;
}

RC_GTEST_PROP(Sweep, TheFrontIsWhatNothingBeats, (Word seed)) {
  Random random(seed);
  std::vector<Merit> merits(between(random, 0, 60));
  for (Merit& merit : merits) {
    merit = {between(random, 1, 6), static_cast<double>(between(random, 1, 6)),
             between(random, 1, 6)};
  }
  const std::vector<bool> front = pareto_front(merits);
  for (std::size_t index = 0; index < merits.size(); ++index) {
    const Merit& own = merits[index];
    RC_ASSERT(front[index] == std::ranges::none_of(merits, [&](const Merit& other) {
                return other != own && other.ticks <= own.ticks && other.energy <= own.energy &&
                       other.pes <= own.pes;
              }));
  }
}

std::string csv_of(const SweepResult& result) {
  std::string text;
  write_csv(result, [&](std::string_view part) { text += part; });
  return text;
}

TEST(Sweep, LongTablesAreWrittenARowAtATime) {
  const auto expect_streamed = [](const auto& result, std::size_t rows) {
    std::vector<std::size_t> sizes;
    const auto measure = [&](std::string_view part) { sizes.push_back(part.size()); };
    write_csv(result, measure);
    write_json_report(result, measure);
    EXPECT_GT(sizes.size(), 2 * rows);
    EXPECT_LT(std::ranges::max(sizes), 4096U);
  };
  expect_streamed(run_network(std::vector(100, Layer::gemm("g", {2, 3, 4})), {}), 100);
  expect_streamed(run_sweep(two_layers(), small_space()), 84);
}

TEST(Sweep, TriesEveryCombinationOnceAndEachEqualsANetworkRun) {
  const SweepResult result = run_sweep(two_layers(), small_space());
  ASSERT_EQ(result.designs.size(), 7U * 3 * 2 * 2);
  for (const auto& [design, cost, pareto] : result.designs) {
    const Machine machine{.hardware = {design.array, *design.dataflow}, .memory = design.memory};
    const NetworkCost alone = run_network(two_layers(), {machine}).total;
    EXPECT_EQ(cost.counts, alone.counts);
    EXPECT_EQ(cost.energy.total(), alone.energy.total());
  }
}

TEST(Sweep, GivesTheSameTableOnAnyNumberOfThreads) {
  SweepOptions options = small_space();
  options.network.machine.threads = 1;
  const std::string alone = csv_of(run_sweep(two_layers(), options));
  options.network.machine.threads = 5;
  EXPECT_EQ(csv_of(run_sweep(two_layers(), options)), alone);
}

TEST(Sweep, ShardsCoverItOnceWhetherTheyCountFromZeroOrOne) {
  for (const Index first : {0, 1}) {
    SweepOptions options = small_space();
    std::vector<int> times_seen(list_designs(options).size());
    for (Index index = first; index < first + 5; ++index) {
      options.shard = {index, 5};
      for (const Design& design : list_designs(options)) ++times_seen.at(design.number);
    }
    EXPECT_THAT(times_seen, testing::Each(1));
  }
}

TEST(Sweep, LeavesOutDesignsThatCannotBeBuiltAndSaysSo) {
  SweepOptions options;
  options.space.add("array", "8x8,1x4096");
  options.space.add("dataflow", "best");
  options.space.add("sram-kb", "1");
  std::string warning;
  const SweepResult result =
      run_sweep(two_layers(), options, {.warn = [&](const std::string& text) { warning = text; }});
  EXPECT_EQ(result.designs.size(), 1U);
  EXPECT_THAT(warning, HasSubstr("1 of 2 designs cannot be built"));
  options.space.arrays.erase(options.space.arrays.begin());
  EXPECT_THAT(input_error_of([&] { run_sweep(two_layers(), options); }),
              HasSubstr("two edge vectors"));
}

}  // namespace
}  // namespace systolic::test
