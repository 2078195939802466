// Products and registers worked out on paper, on every engine.

#include <fmt/format.h>

#include <thread>

#include "matrix/random_matrix.hpp"
#include "tests/support/engine_cases.hpp"
#include "workloads/run/engines.hpp"

namespace systolic::test {
namespace {

class EveryEngine : public testing::TestWithParam<EngineKind> {
 protected:
  static std::unique_ptr<Engine> start(const Problem& problem, const Hardware& hardware = {}) {
    return make_engine(GetParam(), streams_of(problem, hardware));
  }

  static void expect_in_every_mode(const Problem& problem, std::string_view expected) {
    for (const auto array : {std::optional<ArraySize>(), {{1, 1}}, {{2, 1}}, {{5, 4}}}) {
      for (const Hardware& hardware : all_modes(array)) {
        const auto engine = start(problem, hardware);
        EXPECT_EQ(text_of(finish(*engine), problem.semiring().integer_infinities()), expected)
            << describe(engine->streams());
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryEngine,
                         testing::Values(EngineKind::kSystemc, EngineKind::kFast, EngineKind::kRtl),
                         [](const auto& test) { return std::string(kEngineNames[test.param]); });

TEST_P(EveryEngine, MultipliesSmallMatrices) {
  expect_in_every_mode(problem_of("1,2/3,4", "5,6/7,8"), "19,22/43,50");
  expect_in_every_mode(problem_of("2,0,1/3,1,2", "1,2/0,3/4,1"), "6,5/11,11");
  expect_in_every_mode(problem_of("1,2,3/4,5,6", "7,8/9,10/11,12"), "58,64/139,154");
  expect_in_every_mode(problem_of("1,2,3/4,5,6", "1/2/3"), "14/32");
  expect_in_every_mode(problem_of("-6", "7"), "-42");
}

TEST_P(EveryEngine, FollowsTheSemiring) {
  expect_in_every_mode(problem_of("2", "3", "tropical"), "5");
  expect_in_every_mode(problem_of("0,4/inf,0", "0,4/inf,0", "tropical", DType::kInt8), "0,4/inf,0");
  expect_in_every_mode(problem_of("1,5/-inf,2", "3/1", "max_plus"), "6/3");
  expect_in_every_mode(problem_of("1,1/0,1", "1,0/1,0", "boolean", DType::kBool), "1,0/1,0");
  expect_in_every_mode(problem_of("1,1/0,1", "1,0/1,0", "gf2", DType::kBool), "0,0/1,0");
}

TEST_P(EveryEngine, KeepsAOnTheLeftOfTheMultiply) {
  expect_in_every_mode(problem_of("1,2/3,4", "50,60/70,80", "plus_first"), "3,3/7,7");
  expect_in_every_mode(problem_of("1,2/3,4", "50,60/70,80", "plus_second"), "120,140/120,140");
}

TEST_P(EveryEngine, LeavesUnreachedOutputsAbsent) {
  expect_in_every_mode(problem_of("0,_/_,2", "5,_/_,7", "plus_plus"), "5,_/_,9");
}

TEST_P(EveryEngine, ClocksNothingForAnEmptyShape) {
  for (const Shape shape : {Shape{2, 0, 2}, {0, 3, 2}, {2, 3, 0}}) {
    const Problem problem(Matrix(DType::kInt32, shape.m, shape.k),
                          Matrix(DType::kInt32, shape.k, shape.n), OperatorPair::parse("tropical"));
    for (const Hardware& hardware : all_modes(std::nullopt)) {
      const auto engine = start(problem, hardware);
      engine->advance(10);
      EXPECT_EQ(engine->counts(), Counts{});
      EXPECT_EQ(engine->snapshot().tick, 0);
      const Matrix c = engine->result();
      EXPECT_EQ(c.size(), shape.m * shape.n);
      for (const std::int32_t value : c.values<std::int32_t>()) EXPECT_EQ(value, INT32_MAX);
    }
  }
}

TEST_P(EveryEngine, IsAProductShortOneTickEarly) {
  const auto engine = start(problem_of("1,2/3,4", "5,6/7,8"));
  engine->advance(4);
  EXPECT_FALSE(engine->finished());
  EXPECT_EQ(text_of(engine->result()), "19,22/43,18");
  engine->advance(100);
  EXPECT_EQ(engine->tick(), 5);
  EXPECT_EQ(text_of(engine->result()), "19,22/43,50");
}

TEST_P(EveryEngine, HoldsTheDocumentedRegistersAtEveryTick) {
  const Matrix a = random_matrix(DType::kInt64, 3, 5, 1);
  const Matrix b = random_matrix(DType::kInt64, 5, 4, 2);
  const auto engine = start({a, b});
  for (Index tick = 1; tick <= 5 + 3 + 4 - 1; ++tick) {
    engine->advance(1);
    const Snapshot state = engine->snapshot();
    for (Index index = 0; index < 12; ++index) {
      const Index i = index / 4;
      const Index j = index % 4;
      const Index held = tick - 1 - i - j;
      const bool valid = held >= 0 && held < 5;
      Word sum = 0;
      for (Index s = 0; s < std::min<Index>(held, 5); ++s) sum += a.word({i, s}) * b.word({s, j});
      const PeRegisters& pe = state.at(i, j);
      ASSERT_EQ(std::tuple(pe.a_valid, pe.b_valid, pe.a, pe.b, pe.acc),
                std::tuple(valid, valid, valid ? a.word({i, held}) : 0,
                           valid ? b.word({held, j}) : 0, sum));
    }
  }
}

// The trace in docs/timing.md. A PE reads "a b acc shadow transit".
TEST_P(EveryEngine, MatchesAWeightStationaryTraceFromPaper) {
  const auto engine =
      start(problem_of("1,2/3,4", "5,6/7,8"), {.dataflow = Dataflow::kWeightStationary});
  const std::vector<std::string> ticks{
      ". . . . 7|. . . . 8|. . . . .|. . . . .|",   ". . . 5 .|. . . 6 .|. . . 7 .|. . . 8 .|",
      "1 5 . . .|. . . 6 .|. . . 7 .|. . . 8 .|",   "3 5 5 . .|1 6 . . .|2 7 . . .|. . . 8 .|",
      ". 5 15 . .|3 6 6 . .|4 7 19 . .|2 8 . . .|", ". 5 . . .|. 6 18 . .|. 7 43 . .|4 8 22 . .|",
      ". 5 . . .|. 6 . . .|. 7 . . .|. 8 50 . .|"};
  const auto show = [](Word value, bool valid) { return valid ? std::to_string(value) : "."; };
  for (const std::string& expected : ticks) {
    engine->advance(1);
    std::string found;
    for (const PeRegisters& pe : engine->snapshot().pes) {
      found += fmt::format("{} {} {} {} {}|", show(pe.a, pe.a_valid), show(pe.b, pe.b_valid),
                           show(pe.acc, pe.done), show(pe.shadow.value, pe.shadow.valid),
                           show(pe.transit.value, pe.transit.valid));
    }
    EXPECT_EQ(found, expected) << "tick " << engine->tick();
  }
  EXPECT_TRUE(engine->finished());
}

TEST_P(EveryEngine, CountsOnlyRealProducts) {
  const Matrix ones(DType::kInt8, 8, 8, 1);
  const auto padded = start({ones, ones}, {ArraySize{8, 6}});
  finish(*padded);
  EXPECT_EQ(padded->counts().macs, (MacCounts{512, 0}));
  const auto sparse = start(problem_of("inf,_/0,1", "1,2/inf,4", "tropical"));
  finish(*sparse);
  EXPECT_EQ(sparse->counts().macs, (MacCounts{6, 3}));
}

TEST_P(EveryEngine, RunsManyAtOnceOnSeveralThreads) {
  std::vector<std::string> results(4);
  {
    std::vector<std::jthread> threads;
    for (Index index = 0; index < 4; ++index) {
      threads.emplace_back([&results, index] {
        const auto first = start(problem_of("1,2/3,4", "5,6/7,8"), {ArraySize{index + 1, 2}});
        first->advance(2);
        results[index] = text_of(finish(*start(problem_of("1,2,3", "1/2/3"))));
        results[index] += " " + text_of(finish(*first));
      });
    }
  }
  EXPECT_THAT(results, testing::Each("14 19,22/43,50"));
}

TEST(Floats, AreSummedInOrderWithoutFusing) {
  const std::vector<std::pair<Problem, std::string>> cases{
      {problem_of("1e8,1,-1e8,1", "1/1/1/1", "arithmetic", DType::kFloat32), "1"},
      {problem_of("-1,4097", "16785408/4097", "arithmetic", DType::kFloat32), "0"},
      {problem_of("inf,1/1,1", "1,1/0,1", "arithmetic", DType::kFloat64), "inf,inf/1,2"},
      {problem_of("nan,2/2,nan", "0/0", "tropical", DType::kFloat64), "2/2"}};
  for (const auto& [problem, expected] : cases) {
    for (const EngineKind kind : {EngineKind::kSystemc, EngineKind::kFast}) {
      for (const Hardware& hardware : all_modes(ArraySize{3, 3})) {
        EXPECT_EQ(text_of(finish(*make_engine(kind, streams_of(problem, hardware)))), expected);
      }
    }
  }
}

}  // namespace
}  // namespace systolic::test
