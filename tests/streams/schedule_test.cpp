
#include "streams/counts.hpp"
#include "tests/support/engine_cases.hpp"
#include "tests/support/property.hpp"

namespace systolic::test {
namespace {

constexpr Dataflow kWs = Dataflow::kWeightStationary;

SramCounts total_sram(const Schedule& schedule) {
  return count_sram(schedule, schedule.total_ticks());
}

TEST(Streams, AreSkewedByRowAndColumn) {
  const EdgeStreams streams = streams_of(problem_of("1,2/3,4", "5,6/7,8"));
  const auto listed = [](const auto& link_at) {
    std::string text;
    for (Index tick = 1; tick <= 5; ++tick) {
      text += link_at(tick).valid ? std::to_string(link_at(tick).operand) : ".";
    }
    return text;
  };
  EXPECT_EQ(listed([&](Index tick) { return streams.west(0, tick).link; }), "12...");
  EXPECT_EQ(listed([&](Index tick) { return streams.west(1, tick).link; }), ".34..");
  EXPECT_EQ(listed([&](Index tick) { return streams.north(0, tick).link; }), "57...");
  EXPECT_EQ(listed([&](Index tick) { return streams.north(1, tick).link; }), ".68..");
}

TEST(Schedule, CountsTheCasesThatOthersGotWrong) {
  EXPECT_EQ(Schedule({4, 4, 4}, {}).total_ticks(), 11);
  EXPECT_EQ(Schedule({4, 4, 4}, {.readout = Readout::kShift}).total_ticks(), 15);
  EXPECT_EQ(total_sram(Schedule({4, 4, 4}, {.readout = Readout::kShift})).c_writes, 16);
  const SramCounts partial_sums = total_sram(Schedule({1, 4, 2}, {ArraySize{2, 2}, kWs}));
  EXPECT_EQ(partial_sums.c_writes, 4);
  EXPECT_EQ(partial_sums.c_reads, 2);
  EXPECT_EQ(Schedule({1, 768, 256}, {ArraySize{128, 128}, kWs}).total_ticks(), 4608);
  EXPECT_DOUBLE_EQ(mapping_efficiency(Schedule({8, 8, 8}, {ArraySize{8, 6}})), 2.0 / 3);
}

RC_GTEST_PROP(Schedule, MatchesTheDocumentedFormulas, (Word seed)) {
  Random random(seed);
  const Index m = between(random, 1, 500);
  const Index k = between(random, 1, 500);
  const Index n = between(random, 1, 500);
  const Index r = between(random, 1, 200);
  const Index c = between(random, 1, 200);
  for (const Hardware& hardware : all_modes(ArraySize{r, c})) {
    const bool is_os = hardware.dataflow == Dataflow::kOutputStationary;
    const bool is_ws = hardware.dataflow == kWs;
    const Index fr = ((is_os ? m : k) + r - 1) / r;
    const Index fc = ((is_os || is_ws ? n : m) + c - 1) / c;
    const Index f = fr * fc;
    const Index t = is_os ? k : is_ws ? m : n;
    const Index compute = hardware.overlap ? f * t + r + c - 1 : f * (t + r + c - 1);
    Index total = compute;
    if (!is_os || hardware.readout == Readout::kShift) {
      total = hardware.overlap ? (f - 1) * std::max(t, r) + t + 2 * r + c - 1 : compute + f * r;
    }
    const TickCounts ticks{is_os ? 0 : total - compute, compute, is_os ? total - compute : 0};
    const SramCounts sram{m * k * (is_os || is_ws ? fc : 1),
                          k * n *
                              (is_os   ? fr
                               : is_ws ? 1
                                       : fc),
                          m * n * (is_os ? 1 : fr), m * n * (is_os ? 0 : fr - 1)};

    const Schedule schedule({m, k, n}, hardware);
    RC_ASSERT(schedule.folds() == f);
    RC_ASSERT(schedule.total_ticks() == total);
    RC_ASSERT((count_ticks(schedule, total) == ticks));
    RC_ASSERT((total_sram(schedule) == sram));
  }
}

TEST(Schedule, PhasesAddUpToTheCounts) {
  for (const Hardware& hardware : all_modes(ArraySize{4, 3})) {
    const Schedule schedule({5, 2, 7}, hardware);
    TickCounts counted;
    for (Index tick = 1; tick <= schedule.total_ticks(); ++tick) {
      const Phase phase = schedule.phase(tick);
      ++(phase == Phase::kLoad    ? counted.load
         : phase == Phase::kDrain ? counted.drain
                                  : counted.compute);
      ASSERT_EQ(counted, count_ticks(schedule, tick));
    }
  }
}

TEST(Schedule, IsLazyAndRefusesWhatItCannotCount) {
  const Schedule vast({1'000'000, 1'000'000, 1'000'000}, {ArraySize{1, 1}});
  EXPECT_EQ(vast.total_ticks(), 1'000'001'000'000'000'000);
  EXPECT_EQ(total_sram(vast).a_reads, 1'000'000'000'000'000'000);
  EXPECT_THAT(input_error_of([] {
                return Schedule({1 << 30, 1 << 30, 1 << 30}, {});
              }),
              HasSubstr("too large to count"));
}

TEST(Hardware, ReadsSizesAndRefusesWhatCannotBeBuilt) {
  for (const char* text : {"32x8", "32X8", "32\u00D78", "32 x 8"}) {
    EXPECT_EQ(ArraySize::parse(text), (ArraySize{32, 8}));
  }
  for (const char* text : {"0x4", "4", "4x", "-1x4", "2x2x2", "99999999999x1", ""}) {
    EXPECT_THAT(input_error_of([&] { ArraySize::parse(text); }), HasSubstr("as in --array"))
        << text;
  }
  EXPECT_THAT(input_error_of([] {
                return Schedule({1, 1, 1}, {std::nullopt, kWs, Readout::kShift});
              }),
              HasSubstr("use --dataflow os"));
}

}  // namespace
}  // namespace systolic::test
