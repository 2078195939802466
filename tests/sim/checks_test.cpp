#include "sim/checks/eigen_check.hpp"
#include "sim/checks/overflow.hpp"
#include "sim/clocked/clocked_engine.hpp"
#include "sim/fast/fast_engine.hpp"
#include "sim/simulation.hpp"
#include "sim/systemc/systemc_engine.hpp"
#include "tests/support/engine_cases.hpp"

namespace systolic::test {
namespace {

using enum DType;

Matrix product_of(const Problem& problem) { return finish(*make_fast_engine(streams_of(problem))); }

/// The SystemC grid with a fault planted in what it shows at tick 3.
class FaultyGrid final : public Grid {
 public:
  FaultyGrid(const EdgeStreams& streams, std::function<void(PeRegisters&)> fault)
      : grid_(make_systemc_grid(streams.schedule().array(), streams.schedule().mode(),
                                streams.problem().semiring())),
        fault_(std::move(fault)) {}

  GridActivity clock(const EdgeInputs& inputs) override {
    ++tick_;
    GridActivity activity = grid_->clock(inputs);
    if (!fault_) ++activity.products.total;
    return activity;
  }
  ColumnLink south(Index row, Index col) const override { return grid_->south(row, col); }
  PeRegisters registers(Index row, Index col) const override {
    PeRegisters pe = grid_->registers(row, col);
    if (fault_ && tick_ == 3 && row == 1 && col == 0) fault_(pe);
    return pe;
  }

 private:
  std::unique_ptr<Grid> grid_;
  std::function<void(PeRegisters&)> fault_;
  Index tick_ = 0;
};

std::string difference_with_fault(const std::function<void(PeRegisters&)>& fault) {
  const EdgeStreams streams = streams_of(problem_of("1,2/3,4", "5,6/7,8"));
  Lockstep lockstep(
      make_clocked_engine("faulty", streams, std::make_unique<FaultyGrid>(streams, fault)));
  Stopwatch stopwatch;
  simulate(*make_fast_engine(streams), 5, {.window = {}, .observers = {}, .checks = {&lockstep}},
           stopwatch);
  return lockstep.difference().value_or("none");
}

TEST(LockstepCheck, NamesTheTickPeAndRegisterOfAPlantedFault) {
  EXPECT_EQ(difference_with_fault([](PeRegisters&) {}), "none");
  EXPECT_EQ(difference_with_fault([](PeRegisters& pe) { ++pe.acc; }),
            "tick 3, PE (1,0), register acc: fast has 15 but faulty has 16");
  EXPECT_THAT(difference_with_fault([](PeRegisters& pe) { pe.b_valid = false; }),
              HasSubstr("register b_valid"));
  EXPECT_THAT(difference_with_fault([](PeRegisters& pe) { pe.hops = 1; }),
              HasSubstr("register hops"));
  EXPECT_THAT(difference_with_fault(nullptr), HasSubstr("13 MACs"));
}

TEST(EigenCheck, FindsAPlantedFaultInEverySemiringAndType) {
  Random random(1);
  for (const OperatorPair operators : all_operator_pairs()) {
    for (const DType dtype : all_dtypes()) {
      const Problem problem = random_problem({3, 4, 5}, {operators, dtype}, {}, random);
      Matrix c = product_of(problem);
      ASSERT_EQ(check_with_eigen(problem, c), std::nullopt);
      c.set_word({2, 1}, c.word({2, 1}) ^ (Word{1} << std::max(bit_width(c.dtype()) - 3, 0)));
      ASSERT_THAT(check_with_eigen(problem, c).value_or(""), HasSubstr("C[2][1]"));
    }
  }
}

TEST(EigenCheck, AllowsRoundingAndNoMore) {
  const Problem problem = problem_of("1,1", "0.5/0.5", "arithmetic", kFloat32);
  EXPECT_EQ(check_with_eigen(problem, Matrix(kFloat32, 1, 1, to_word(1.0F) + 2)), std::nullopt);
  EXPECT_NE(check_with_eigen(problem, Matrix(kFloat32, 1, 1, to_word(1.0F) + 3)), std::nullopt);
  EXPECT_NE(check_with_eigen(problem, Matrix(kFloat32, 1, 1, to_word(NAN))), std::nullopt);
  const Problem overflowing = problem_of("3e38,3e38,-3e38", "1/1/1", "arithmetic", kFloat32);
  EXPECT_EQ(check_with_eigen(overflowing, product_of(overflowing)), std::nullopt);
}

TEST(EigenCheck, TellsAbsentFromZero) {
  const Problem problem = problem_of("0,_", "1/1");
  Matrix c = product_of(problem);
  c.set_present({0, 0}, false);
  EXPECT_THAT(check_with_eigen(problem, c).value_or(""), HasSubstr("is absent"));
}

TEST(EigenCheck, FollowsARunThatStopsEarly) {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    const EdgeStreams streams = random_case(random, {{}, kInt32}, 7);
    const auto engine = make_systemc_engine(streams);
    engine->advance(between(random, 0, streams.schedule().total_ticks()));
    const auto terms = [&](Element at) {
      return streams.schedule().terms_done(at, engine->tick());
    };
    ASSERT_EQ(check_with_eigen(streams.problem(), engine->result(), terms), std::nullopt)
        << describe(streams);
  }
}

bool overflows(std::string_view a, std::string_view b, std::string_view semiring, DType dtype) {
  const Problem problem = problem_of(a, b, semiring, dtype);
  return find_overflow(problem, product_of(problem)).has_value();
}

TEST(Overflow, IsAFinalResultThatDiffersFromTheExactOne) {
  EXPECT_FALSE(overflows("2147483646,1", "1/1", "arithmetic", kInt32));
  EXPECT_TRUE(overflows("2147483647,1", "1/1", "arithmetic", kInt32));
  EXPECT_FALSE(overflows("2147483647,1,-5", "1/1/1", "arithmetic", kInt32));
  EXPECT_TRUE(overflows("65536", "65536", "arithmetic", kInt32));
  EXPECT_TRUE(overflows("-32768,-32768", "-32768/-32768", "arithmetic", kInt16));
  EXPECT_TRUE(overflows("4294967296", "4294967296", "arithmetic", kInt64));
  const std::string lowest = "-9223372036854775808";
  const std::string four = lowest + "," + lowest + "," + lowest + "," + lowest;
  const std::string column = lowest + "/" + lowest + "/" + lowest + "/" + lowest;
  EXPECT_TRUE(overflows(four, column, "arithmetic", kInt64));  // Exactly 2^128.
  EXPECT_FALSE(overflows("9e18,9e18,7", "9e18/-9e18/1", "arithmetic", kInt64));
  EXPECT_TRUE(overflows("65536,65536", "0/0", "times_first", kInt32));
  EXPECT_FALSE(overflows("65536,65536,0", "0/0/0", "times_first", kInt32));
  EXPECT_TRUE(overflows("65536", "65536", "or_times", kInt32));
  EXPECT_FALSE(overflows("3e38", "3e38", "arithmetic", kFloat32));
}

TEST(Overflow, CountsSaturationOnlyWhereItReachesTheResult) {
  EXPECT_TRUE(overflows("2e9", "2e9", "tropical", kInt32));
  EXPECT_TRUE(overflows("-2e9,1", "-2e9/1", "tropical", kInt32));
  EXPECT_FALSE(overflows("2e9,1", "2e9/1", "tropical", kInt32));
  EXPECT_FALSE(overflows("2e9,inf", "inf/2e9", "tropical", kInt32));
  EXPECT_FALSE(overflows("-2e9,-inf", "-2e9/1", "tropical", kInt32));
  EXPECT_FALSE(overflows("126", "126", "tropical", kInt8));
}

}  // namespace
}  // namespace systolic::test
