#include "workloads/product/recording.hpp"

#include "chip/memory_model.hpp"
#include "report/page/page.hpp"
#include "sim/fast/fast_engine.hpp"
#include "tests/support/mapping_cases.hpp"
#include "workloads/product/overview.hpp"
#include "workloads/product/stage_timeline.hpp"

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

TEST(StageTimeline, AddsUpToTheRunAndKeepsItsEnds) {
  Random random(2);
  for (int checked = 0; checked < 300;) {
    const ProductWork work = random_work(random, 12);
    const Chip chip = random_chip(random, 4, 4000);
    const Tiling tiling = random_tiling(random, work, chip.hardware);
    const auto model =
        model_if_it_fits(chip, work, checked % 3 == 0 ? std::nullopt : std::optional(tiling));
    if (!model || !model->program() || !chip.memory.can_stall()) continue;
    ++checked;
    SCOPED_TRACE(describe(*model));
    const Index count = model->program()->count();
    const std::vector<TimedStage> stages = stage_timeline(*model, count, 1);
    DramCounts traffic;
    Index stalls = 0;
    for (const TimedStage& stage : stages) {
      ASSERT_GE(stage.ticks.size(), stage.array_ticks);
      stalls += stage.ticks.size() - stage.array_ticks;
      for (const TimedTransfer& transfer : stage.transfers) {
        traffic.of(transfer.matrix, transfer.is_store) += transfer.bytes;
        ASSERT_GE(transfer.begin, stage.ticks.begin);
        ASSERT_LE(transfer.end, static_cast<double>(stage.ticks.end) + 1e-6);
      }
    }
    ASSERT_EQ(traffic, model->traffic());
    ASSERT_EQ(stalls, model->stalls().total());

    const std::vector<TimedStage> ends = stage_timeline(*model, 2, 3);
    ASSERT_EQ(std::ssize(ends), std::min<Index>(count, 5) + 2);
    for (const TimedStage& stage : ends) ASSERT_EQ(stage.ticks, stages.at(stage.index + 1).ticks);
  }
}

TEST(Overview, CoversWhatAClockedMemoryRan) {
  const Problem problem = problem_of("1,2,3/4,5,6/7,8,9", "9,8,7/6,5,4/3,2,1");
  ProductOptions options;
  options.machine.engine = EngineKind::kSystemc;
  options.machine.hardware = {ArraySize{2, 2}, Dataflow::kWeightStationary};
  options.machine.memory.dram = DramStandard::kDdr4;
  options.machine.mapping.set("m=2,k=2,n=2");
  const ArrayRun whole = run_product(problem, options).array.value();
  ASSERT_NE(whole.total_ticks(), whole.memory->total_ticks());
  for (Index tick = whole.total_ticks(); tick > 0; tick -= 7) {
    options.stop_after_tick = tick;
    const ArrayRun run = run_product(problem, options).array.value();
    Index macs = 0;
    Index working = 0;
    for (const Stretch& stretch : overview_of({problem, run.schedule}, run, 4).stretches) {
      macs += stretch.macs;
      working += stretch.ticks.total() - stretch.ticks.stall;
    }
    EXPECT_EQ(macs, run.counts.macs.total) << tick;
    EXPECT_EQ(working, tick - run.counts.ticks.stall) << tick;
  }
}

TEST(Recording, EndsEarlyIfMemoryStallsLessThanWasPlanned) {
  const auto recording = std::make_shared<Recording>();
  Recorder recorder(recording, {{0, 5000}, {}});
  Snapshot state;
  recorder.on_reset(state);
  while (state.tick < 5000) {
    const Snapshot before = state;
    ++state.tick;
    recorder.on_tick(before, state);
  }
  EXPECT_EQ(recording->frames.size(), 1025);
  EXPECT_EQ(recording->window.ticks, (Range{0, 1025}));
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
