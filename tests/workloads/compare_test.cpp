#include "report/comparison_table.hpp"
#include "tests/support/helpers.hpp"

namespace systolic::test {
namespace {

TEST(Compare, FindsTheSmallestArrayThatIsQuickEnough) {
  // 8x8x8 takes 576 ticks on 1x1, 176 on 2x2, 117 on 3x3, 60 on 4x4 and 23 on 8x8.
  EXPECT_EQ(find_matching_array({8, 8, 8}, {}, 1, 600e-6).side, 1);
  EXPECT_EQ(find_matching_array({8, 8, 8}, {}, 1, 116e-6).side, 4);
  const MatchingArray beyond = find_matching_array({8, 8, 8}, {}, 1, 10e-6);
  EXPECT_TRUE(beyond.needs_faster_clock);
  EXPECT_EQ(beyond.side, 8);
  EXPECT_DOUBLE_EQ(beyond.clock_mhz, 2.3);
}

TEST(Compare, ShowsADisagreementAndKeepsReasonsAsText) {
  const Problem problem = problem_of("1,2", "3/4");
  CompareResult comparison{*run_product(problem).array, 500};
  comparison.backends = {{"fast"}, {"rtl", "it is \"odd\", very"}};
  EXPECT_TRUE(comparison.all_agree());
  comparison.backends.push_back({"eigen", std::nullopt, "C[0][0] differs", 0.5});
  EXPECT_FALSE(comparison.all_agree());
  EXPECT_THAT(comparison_table(problem, comparison), HasSubstr("3 ticks, 6 ns"));
  EXPECT_THAT(comparison_csv(comparison),
              testing::EndsWith("rtl,measured,skipped,,,,,,,\"it is \"\"odd\"\", very\"\n"
                                "eigen,measured,DISAGREES,,0.5,4,,,,C[0][0] differs\n"));
}

}  // namespace
}  // namespace systolic::test
