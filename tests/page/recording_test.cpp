#include "workloads/product/recording.hpp"

#include "chip/memory_model.hpp"
#include "report/page/page.hpp"
#include "sim/fast/fast_engine.hpp"
#include "tests/support/engine_cases.hpp"
#include "workloads/product/activity.hpp"

namespace systolic::test {
namespace {

TEST(Activity, IsWhatAnEngineDoes) {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    const EdgeStreams streams = random_case(random, {{}, DType::kInt32}, 7);
    SCOPED_TRACE(describe(streams));
    const MacMap map = map_macs(streams, between(random, 1, 8));
    const auto engine = make_fast_engine(streams);
    std::vector<Index> ticks{0};
    std::vector<Index> macs{0};
    std::vector<Index> by_block(map.macs.size());
    while (!engine->finished()) {
      const Snapshot state = engine->snapshot();
      const Index cols = state.window.cols.size();
      for (Index pe = 0; pe < std::ssize(state.pes); ++pe) {
        const Index block =
            pe / cols / map.block.rows * map.blocks.cols + pe % cols / map.block.cols;
        if (state.pes[pe].will_multiply()) ++by_block.at(block);
      }
      engine->advance(1);
      ticks.push_back(engine->tick());
      macs.push_back(engine->counts().macs.total);
    }
    ASSERT_EQ(count_macs_until(streams, ticks), macs);
    ASSERT_EQ(map.macs, by_block);
  }
}

TEST(Recording, KeepsAFrameForEachTickThatIsNoStall) {
  const Problem problem = problem_of("1,2/3,4", "5,6/7,8");
  ProductOptions options{.machine = {.memory = {.dram_latency = 3}}};
  options.traces.recording = std::make_shared<Recording>();
  const ProductResult result = run_product(problem, options);
  const Recording& recording = *options.traces.recording;

  EXPECT_EQ(recording.window.ticks, (Range{0, 12}));
  std::vector<Index> ticks;
  ticks.reserve(recording.frames.size());
  for (const Snapshot& frame : recording.frames) ticks.push_back(frame.tick);
  EXPECT_THAT(ticks, testing::ElementsAre(0, 4, 5, 6, 7, 8));
  EXPECT_EQ(recording.frames.back().at(1, 1).acc, 50);
  EXPECT_THAT(html_page(problem, result, &recording), HasSubstr(R"("frameTicks":[0,4,5,6,7,8])"));
  EXPECT_THAT(html_page(problem, result), testing::Not(HasSubstr(R"("frameTicks":)")));
}

TEST(Recording, StallsDoNotUseUpTheWindow) {
  const Schedule schedule({16, 2000, 16}, {});
  const TraceWindow whole{{0, 1'000'000}, PeWindow::whole(schedule.array())};
  const auto late_by = [&](Index latency) {
    return std::make_shared<const MemoryModel>(schedule, DType::kInt8,
                                               MemorySystem{.dram_latency = latency});
  };
  EXPECT_EQ(recordable_window(whole, nullptr).ticks, (Range{0, 512}));
  EXPECT_EQ(recordable_window(whole, late_by(100)).ticks, (Range{0, 612}));
  EXPECT_EQ(first_tick_worth_recording(schedule, whole, late_by(100)), 0);
  EXPECT_EQ(first_tick_worth_recording(schedule, whole, late_by(100'000)), 99'984);
}

}  // namespace
}  // namespace systolic::test
