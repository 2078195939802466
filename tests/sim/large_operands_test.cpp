// The fast engine's two ways with integer min_plus and max_plus on operands near the type's limits.

#include <hwy/targets.h>

#include "matrix/full_range.hpp"
#include "sim/fast/fast_engine.hpp"
#include "sim/fast/narrow_multiplier.hpp"
#include "sim/fast/tile_plan.hpp"
#include "tests/support/engine_cases.hpp"

namespace systolic::test {
namespace {

TEST(LargeOperands, EveryPairOfCornersSaturatesInTilesOnEverySimdTarget) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const char* name : {"min_plus", "max_plus"}) {
      for (const DType dtype : {DType::kInt8, DType::kInt32, DType::kInt64}) {
        const std::vector<Word> corners = corner_words(dtype);
        Matrix column(dtype, std::ssize(corners), 1);
        for (Index row = 0; row < column.rows(); ++row) column.set_word({row, 0}, corners[row]);
        const Problem problem(column, transposed(column), OperatorPair::parse(name));
        EXPECT_TRUE(dtype == DType::kInt64 ? fast::plan_tiles<std::int64_t>(problem).has_value()
                                           : fast::plan_tiles<std::int32_t>(problem).has_value());
        EXPECT_TRUE(finish(*make_fast_engine(streams_of(problem))) == scalar_fold(problem))
            << describe(streams_of(problem)) << " on " << hwy::TargetName(target);
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(LargeOperands, AFewLeaveTheRestInNarrowLanes) {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    const Semiring semiring(OperatorPair::parse(round % 2 == 0 ? "min_plus" : "max_plus"),
                            DType::kInt64);
    const Problem small = random_problem({33, 40, 35}, semiring, {false, round % 3 == 0}, random);
    const auto with_outliers = [&](Matrix matrix) {
      for (int count = 0; count < 10; ++count) {
        matrix.set_word({between(random, 0, 32), between(random, 0, 34)},
                        full_range_word(DType::kInt64, random));
      }
      return matrix;
    };
    Matrix a = with_outliers(small.a());
    // A row whose only entry is an outlier, so that it decides outputs under either ADD.
    for (Index s = 0; s < a.cols(); ++s)
      a.set_word({7, s}, s == 3 ? Word{1} << 62 : semiring.zero());
    const Problem problem(a, with_outliers(small.b()), semiring.operators());
    Matrix sums = problem.blank_result();
    ASSERT_NE(fast::make_narrow_multiplier(problem, sums.bytes().data()), nullptr);

    const auto engine = make_fast_engine(streams_of(problem, random_hardware(random, 40)), {2});
    engine->advance(between(random, 0, engine->total_ticks()));
    ASSERT_TRUE(finish(*engine) == scalar_fold(problem)) << describe(engine->streams());
  }
}

}  // namespace
}  // namespace systolic::test
