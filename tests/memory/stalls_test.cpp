#include "chip/memory_model.hpp"
#include "tests/support/engine_cases.hpp"
#include "tests/support/property.hpp"
#include "workloads/product/product.hpp"

namespace systolic::test {
namespace {

constexpr Dataflow kWs = Dataflow::kWeightStationary;

// The case that docs/memory.md works out.
TEST(Stalls, MatchTheCaseOnPaper) {
  const Schedule schedule({2, 4, 2}, {ArraySize{2, 2}});
  const auto model = std::make_shared<const MemoryModel>(schedule, DType::kInt8,
                                                         MemorySystem{Scratchpads{4, 4, 16}, 2});
  std::string ticks;
  for (MemoryClock clock(model); clock.tick() < model->total_ticks(); clock.advance(1)) {
    ticks += clock.stalls_next() ? '.' : '#';
  }
  EXPECT_EQ(ticks, "..#.#.#.####.......");
  EXPECT_EQ(model->stalls(), (StallCounts{2, 3, 7}));
  EXPECT_EQ(model->traffic(), (DramCounts{8, 8, 16, 0}));
  EXPECT_EQ(model->stall_free_bandwidth(), 4);
}

TEST(Stalls, PartialSumsThatDoNotFitAreWrittenAndReadBack) {
  const Schedule schedule({100, 12, 8}, {ArraySize{4, 4}, kWs});
  const auto traffic = [&](Index c_bytes) {
    return MemoryModel(schedule, DType::kInt8, {Scratchpads{2048, 2048, c_bytes}}).traffic();
  };
  EXPECT_EQ(traffic(3200), (DramCounts{1200, 96, 3200, 0}));
  EXPECT_EQ(traffic(3199), (DramCounts{1200, 96, 3 * 3200, 2 * 3200}));
}

TEST(Stalls, AScratchpadBelowTwoEdgeVectorsIsRefusedWithTheLeastSize) {
  const Schedule schedule({99, 99, 99}, {ArraySize{8, 16}, kWs});
  const auto error = [&](Scratchpads sizes) {
    return input_error_of([&] { MemoryModel(schedule, DType::kInt16, {sizes}); });
  };
  EXPECT_EQ(error({32, 64, 128}), "no error");
  EXPECT_THAT(error({31, 64, 128}), HasSubstr("the A scratchpad has 31 bytes"));
  EXPECT_THAT(error({32, 63, 128}), HasSubstr("at least 64 bytes"));
  EXPECT_THAT(error({32, 64, 127}), HasSubstr("--sram-kb 0.03125,0.0625,0.125"));
}

TEST(Stalls, AreCountedAndFoundInARunOfTrillionsOfTicks) {
  const Schedule schedule({100'000, 100'000, 100'000}, {ArraySize{8, 8}, kWs});
  const auto model = std::make_shared<const MemoryModel>(
      schedule, DType::kInt8, MemorySystem{Scratchpads{1024, 1024, 1024}, 16, 3});
  EXPECT_GT(model->total_ticks(), model->traffic().total() / 16);
  MemoryClock clock(model);
  const Index halfway = schedule.total_ticks() / 2;
  clock.advance(model->tick_of(halfway));
  EXPECT_EQ(clock.schedule_tick(), halfway);
  EXPECT_THAT(
      input_error_of([&] { MemoryModel(schedule, DType::kInt8, {.dram_bandwidth = 1e-9}); }),
      HasSubstr("too large to count"));
}

TEST(Stalls, AnEmptyProductMovesNothing) {
  const MemoryModel model(Schedule({2, 0, 2}, {}), DType::kInt8,
                          {.dram_bandwidth = 1, .dram_latency = 9});
  EXPECT_EQ(model.total_ticks(), 0);
  EXPECT_EQ(model.traffic().total(), 0);
}

RC_GTEST_PROP(Stalls, ChangeNoValueAndAllEnginesAgreeThroughThem, (Word seed)) {
  Random random(seed);
  const Semiring semiring(all_operator_pairs()[between(random, 0, 20)], DType::kInt16);
  const EdgeStreams streams = random_case(random, semiring, 6);
  const Schedule& schedule = streams.schedule();
  Scratchpads sizes = least_scratchpads(schedule, semiring.dtype());
  for (Index* size : {&sizes.a, &sizes.b, &sizes.c}) *size += between(random, 0, 60);
  const MemorySystem memory{sizes, static_cast<double>(between(random, 1, 12)),
                            between(random, 0, 3)};
  const auto model = std::make_shared<const MemoryModel>(schedule, semiring.dtype(), memory);

  for (const EngineKind kind : {EngineKind::kSystemc, EngineKind::kRtl}) {
    const auto engine = make_engine(kind, streams, {.memory = model});
    auto partner = make_engine(EngineKind::kFast, streams, {.memory = model});
    RC_ASSERT(first_difference(*engine, std::move(partner), random,
                               kind == EngineKind::kRtl ? 1 : 9) == "");
    RC_ASSERT(engine->result() == scalar_fold(streams.problem()));
    RC_ASSERT(engine->counts().ticks.stall == model->stalls().total());
    RC_ASSERT(engine->counts().ticks.total() == model->total_ticks());
  }
}

TEST(Stalls, StoppingEarlyCountsThem) {
  const Problem problem =
      problem_of("1,2,3,4/5,6,7,8", "1,0/0,1/1,0/0,1", "arithmetic", DType::kInt8);
  const Machine machine{.checks = std::vector{Check::kEigen, Check::kFast, Check::kRtl},
                        .memory = {Scratchpads{4, 4, 16}, 2}};
  const ProductResult result = run_product(problem, {machine, 6});
  EXPECT_EQ(text_of(result.c), "1,0/0,0");
  EXPECT_EQ(result.array->counts.ticks, (TickCounts{0, 2, 0, 4}));
  EXPECT_FALSE(result.array->complete());
  EXPECT_TRUE(result.checks.all_agree());
}

}  // namespace
}  // namespace systolic::test
