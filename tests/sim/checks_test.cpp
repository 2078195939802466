#include <algorithm>
#include <cmath>

#include "gpu/toolkit.hpp"
#include "matrix/random_matrix.hpp"
#include "sim/checks/direct_convolution.hpp"
#include "sim/checks/eigen_check.hpp"
#include "sim/checks/overflow.hpp"
#include "sim/clocked/clocked_engine.hpp"
#include "sim/fast/fast_engine.hpp"
#include "sim/simulation.hpp"
#include "sim/systemc/systemc_engine.hpp"
#include "tests/support/engine_cases.hpp"
#include "workloads/network/layer_values.hpp"
#include "workloads/product/product_checks.hpp"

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

std::string verdict_on(const Problem& problem, const Matrix& c, const TermsSummed& terms = nullptr,
                       Rounding rounding = Rounding::kApart) {
  return check_with_eigen(problem, c, terms, nullptr, rounding).value_or("agrees");
}

Problem without_last_step(const Problem& problem) {
  Matrix a = problem.a();
  for (Index row = 0; row < a.rows(); ++row) a.set_word({row, a.cols() - 1}, 0);
  return {a, problem.b()};
}

TEST(EigenCheck, FindsOneWrongBitInEverySemiringAndType) {
  Random random(1);
  for (const OperatorPair operators : all_operator_pairs()) {
    for (const DType dtype : all_dtypes()) {
      // The check goes by the rows of a wide C, and by the columns of a tall one.
      for (const Shape shape : {Shape{3, 4, 5}, {5, 4, 3}}) {
        const Spice spice{random() % 2 == 0, random() % 2 == 0};
        const Problem problem = random_problem(shape, {operators, dtype}, spice, random);
        const Matrix right = product_of(problem);
        ASSERT_EQ(verdict_on(problem, right), "agrees") << describe(streams_of(problem));
        for (const int bit : {0, bit_width(right.dtype()) - 1}) {
          Matrix c = right;
          c.set_word({2, 1}, c.word({2, 1}) ^ (Word{1} << bit));
          if (c.word({2, 1}) == right.word({2, 1})) continue;  // One NaN is as good as another.
          ASSERT_THAT(verdict_on(problem, c), HasSubstr("C[2][1]"))
              << describe(streams_of(problem));
        }
      }
    }
  }
}

TEST(EigenCheck, TellsOtherRoundingFromAnotherValueAndAllowsNeither) {
  const Problem problem = problem_of("1,1", "0.5/0.5", "arithmetic", kFloat32);
  const auto verdict = [&](Word word) { return verdict_on(problem, Matrix(kFloat32, 1, 1, word)); };
  EXPECT_EQ(verdict(to_word(1.0F) + 1), "C[0][0] is 1.0000001 but the ordered sum is 1");
  EXPECT_EQ(verdict(to_word(1.0F) + 3),
            "C[0][0] is 1.0000004 but Eigen's product has 1, and rounding explains only 3e-07");
  EXPECT_THAT(verdict(to_word(NAN)), HasSubstr("is nan"));
  EXPECT_THAT(verdict_on(problem, Matrix(kFloat32, 0, 1)), HasSubstr("should be 1x1 of float32"));
  const Problem overflowing = problem_of("3e38,3e38,-3e38", "1/1/1", "arithmetic", kFloat32);
  EXPECT_EQ(verdict_on(overflowing, product_of(overflowing)), "agrees");
  EXPECT_THAT(verdict_on(overflowing, Matrix(kFloat32, 1, 1, to_word(3e38F))), HasSubstr("is inf"));
}

TEST(EigenCheck, RejectsZerosAndALostStepAtLargeK) {
  Random random(3);
  for (const DType dtype : {kFloat16, kBFloat16, kFloat32, kFloat64, kInt8}) {
    // The second opinion speaks first, so its tolerance is tight enough by itself.
    const auto objection = HasSubstr(is_float(dtype) ? "Eigen's product" : "the ordered sum");
    const Problem deep = random_problem({4, 131072, 4}, {{}, dtype}, {}, random);
    EXPECT_EQ(verdict_on(deep, product_of(deep)), "agrees");
    EXPECT_THAT(verdict_on(deep, deep.blank_result()), objection);
    EXPECT_NE(verdict_on(deep, product_of(without_last_step(deep))), "agrees");

    const Matrix a = random_matrix(dtype, 4, 16384, 3);
    const Problem squares(a, transposed(a));
    EXPECT_NE(verdict_on(squares, product_of(without_last_step(squares))), "agrees");
  }
  Matrix a = random_matrix(kFloat32, 1, 16384, 1);
  Matrix b = random_matrix(kFloat32, 16384, 1, 2);
  a.values<float>().back() = b.values<float>().back() = 0.5F;
  EXPECT_THAT(verdict_on({a, b}, product_of(without_last_step({a, b}))),
              HasSubstr("Eigen's product"));
}

TEST(EigenCheck, HoldsAFusedSumToItsOwnBits) {
  const auto fused_verdict = [](const Problem& problem, const Matrix& c) {
    return verdict_on(problem, c, nullptr, Rounding::kFused);
  };
  for (const auto& [a, b] :
       {std::pair{"-1,4097", "16785408/4097"}, {"-1,_,4097", "16785408/5/4097"}}) {
    const Problem problem = problem_of(a, b, "arithmetic", kFloat32);
    const Matrix one(kFloat32, 1, 1, to_word(1.0F));
    EXPECT_EQ(fused_verdict(problem, one), "agrees");
    EXPECT_NE(fused_verdict(problem, product_of(problem)), "agrees");
    EXPECT_NE(verdict_on(problem, one), "agrees");
  }
  Random random(4);
  const Problem deep = random_problem({1, 131072, 1}, {{}, kFloat32}, {}, random);
  Matrix c = deep.blank_result();
  float& sum = c.values<float>()[0];
  for (Index s = 0; s < 131072; ++s) {
    if (s == 0 || s == 131071) {
      EXPECT_NE(fused_verdict(deep, c), "agrees");
    }
    sum = std::fma(deep.a().values<float>()[s], deep.b().values<float>()[s], sum);
  }
  EXPECT_EQ(fused_verdict(deep, c), "agrees");
}

TEST(EigenCheck, AcceptsEveryFusedKernel) {
  using enum gpu::Kernel;
  Random random(5);
  Machine machine{.engine = EngineKind::kOpencl};
  for (const gpu::ProductOptions& options : std::vector<gpu::ProductOptions>{
           {kNaive},
           {kMultipass},
           {kVec4},
           {kTiled16},
           {kBlocked},
           {kBlocked, gpu::Blocking{gpu::Family::kGpu, 4, 2, 3, 2, 4, 8}}}) {
    machine.opencl.options = options;
    machine.opencl.options.fused = true;
    // One product of the last rounds to -0, which a further step of padding would make 0.
    for (const Problem& problem : {random_problem({19, 301, 21}, {{}, kFloat32}, {}, random),
                                   random_problem({19, 3, 21}, {{}, kFloat32}, {true}, random),
                                   problem_of("1e-30", "-1e-30,1", "arithmetic", kFloat32)}) {
      const ProductResult result = run_product(problem, {machine});
      EXPECT_EQ(result.checks.at(Check::kEigen), std::nullopt) << result.device_run->run.kernel;
    }
  }
}

TEST(EigenCheck, RejectsAMatvecThatLacksItsLastStep) {
  const Problem problem(random_matrix(kFloat32, 3, 131072, 1),
                        random_matrix(kFloat32, 131072, 1, 2));
  const OpenclSetup opencl;
  const auto matvec = [&](const Problem& of) {
    return gpu::matvec(opencl.context({}), of.a(), of.b()).matrix;
  };
  EXPECT_EQ(verdict_on(problem, matvec(problem)), "agrees");
  EXPECT_NE(verdict_on(problem, matvec(without_last_step(problem))), "agrees");
}

TEST(EigenCheck, TellsAbsentFromZero) {
  const Problem problem = problem_of("0,_", "1/1");
  Matrix c = product_of(problem);
  c.set_present({0, 0}, false);
  EXPECT_THAT(check_with_eigen(problem, c).value_or(""), HasSubstr("is absent"));
  EXPECT_THAT(verdict_on(problem_of("_,0", "1/_"), matrix_of("0")),
              HasSubstr("no product reaches"));
}

TEST(EigenCheck, TakesASparseOperandThatIsFull) {
  Matrix b = random_matrix(kFloat32, 50, 3, 2);
  b.clear_presence();
  std::ranges::fill(b.presence(), Bool{1});
  const Problem problem(random_matrix(kFloat32, 2, 50, 1), b);
  EXPECT_EQ(verdict_on(problem, product_of(problem)), "agrees");
  EXPECT_THAT(verdict_on(problem, problem.blank_result()), HasSubstr("Eigen's product"));
}

TEST(EigenCheck, FollowsARunThatStopsEarly) {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    const EdgeStreams streams = random_case(random, {{}, round % 2 == 0 ? kInt32 : kFloat32}, 7);
    const auto engine = make_systemc_engine(streams);
    engine->advance(between(random, 0, streams.schedule().total_ticks()));
    const auto terms = [&](Element at) {
      return streams.schedule().terms_done(at, engine->tick());
    };
    ASSERT_EQ(check_with_eigen(streams.problem(), engine->result(), terms), std::nullopt)
        << describe(streams);
    const Matrix now = engine->result();
    engine->advance(1);
    if (std::ranges::equal(now.bytes(), engine->result().bytes())) continue;
    ASSERT_NE(verdict_on(streams.problem(), now, terms), "agrees") << describe(streams);
  }
}

// This is all that the opencl check, and lockstep's last look, compare.
TEST(ResultComparison, SeesOneBitASignedZeroAndAnAbsence) {
  const Semiring semiring({}, kFloat32);
  const auto difference = [&](std::string_view other) {
    return compare_results(semiring, "one", matrix_of("1,0", semiring), "other",
                           matrix_of(other, semiring))
        .value_or("none");
  };
  EXPECT_EQ(difference("1,0"), "none");
  EXPECT_EQ(difference("1.0000001,0"), "C[0][0]: one has 1 but other has 1.0000001");
  EXPECT_THAT(difference("1,-0"), HasSubstr("C[0][1]"));
  EXPECT_EQ(difference("1,_"), "C[0][1]: one has 0 but other has nothing");
}

TEST(ProductChecks, EachRejectsZerosAndALostStepAtLargeK) {
  for (const auto& [dtype, names] :
       {std::pair{kFloat32, "eigen,systemc,fast,opencl"}, {kInt32, "eigen,rtl"}}) {
    const Matrix a = random_matrix(dtype, 2, 16384, 1);
    const EdgeStreams streams = streams_of({a, transposed(a)});
    const Problem& problem = streams.problem();
    const Machine machine{.checks = parse_checks(names)};
    const Messages messages;
    // The partners of an engine without a clock are compared on C alone.
    const ProductChecks checks(streams, machine, EngineKind::kOpencl, {}, messages);
    const auto objections = [&](const Matrix& c) {
      return std::ranges::count_if(checks.finish(c, streams.schedule().total_ticks(), nullptr),
                                   [](const auto& entry) { return entry.second.has_value(); });
    };
    EXPECT_EQ(objections(product_of(problem)), 0);
    EXPECT_EQ(objections(problem.blank_result()), std::ssize(*machine.checks));
    EXPECT_EQ(objections(product_of(without_last_step(problem))), std::ssize(*machine.checks));
  }
}

TEST(LockstepCheck, NamesTheTickOfAWrongLastStepAtLargeK) {
  const Matrix ones(kFloat32, 1, 16384, to_word(1.0F));
  const Problem problem(ones, transposed(ones));
  Lockstep lockstep(make_systemc_engine(streams_of(without_last_step(problem))));
  Stopwatch stopwatch;
  simulate(*make_fast_engine(streams_of(problem)), 16385,
           {.window = {}, .observers = {}, .checks = {&lockstep}}, stopwatch);
  EXPECT_EQ(lockstep.difference(),
            "tick 16384, PE (0,0), register a: fast has 1 but systemc has 0");
}

TEST(DirectConvolution, DiffersFromAProductThatIsUnrolledWrongOrLacksAStep) {
  for (const Index channels : {2, 2048}) {
    const ConvolutionAxis axis{.input = 4, .filter = 3};
    const Convolution convolution{axis, axis, channels, 1};
    const Matrix input = random_matrix(kFloat32, 16, channels, 1);
    const Problem problem(unroll(convolution, input), random_matrix(kFloat32, 9 * channels, 2, 2));
    const Matrix direct = convolve_directly(convolution, input, problem.b());
    const auto differs = [&](const Matrix& c) {
      return compare_results(problem.semiring(), "array", c, "direct", direct).has_value();
    };
    EXPECT_FALSE(differs(product_of(problem)));
    EXPECT_TRUE(differs(problem.blank_result()));
    EXPECT_TRUE(differs(product_of(without_last_step(problem))));
    Convolution shifted = convolution;
    shifted.width.pad_before = 1;
    shifted.width.stride = 2;
    EXPECT_TRUE(differs(product_of({unroll(shifted, input), problem.b()})));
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

TEST(Overflow, IsFoundWhenOnlyTheLastOfManyStepsBringsIt) {
  const Matrix a(kInt8, 1, 131072, to_word(std::int8_t{-128}));  // 2^17 products of 2^14.
  const Problem problem(a, transposed(a));
  EXPECT_EQ(find_overflow(problem, product_of(problem)), (Element{0, 0}));
  const Problem shorter = without_last_step(problem);
  EXPECT_EQ(find_overflow(shorter, product_of(shorter)), std::nullopt);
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
