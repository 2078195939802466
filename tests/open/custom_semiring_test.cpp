#include "pe/custom_semiring.hpp"

#include "pe/laws.hpp"
#include "tests/support/engine_cases.hpp"
#include "workloads/product/operands.hpp"
#include "workloads/product/product.hpp"

namespace systolic::test {
namespace {

/// Obeys no law, so a swapped operand, a changed order or an added zero all show.
template <class T>
struct Lawless {
  using Value = T;
  static constexpr std::string_view kName = "lawless";
  static constexpr Value kZero = 1;
  static Value add(Value sum, Value product) {
    if constexpr (std::is_same_v<T, bool>) {
      return sum == product;
    } else {
      return sum / 2 + product / 4;
    }
  }
  static Value multiply(Value a, Value b) {
    if constexpr (std::is_same_v<T, bool>) {
      return a && !b;
    } else {
      return a / 2 - b / 3;
    }
  }
};

/// Łukasiewicz logic: a semiring on the values from 0 to 1, and on no others.
struct Fuzzy {
  using Value = double;
  static constexpr std::string_view kName = "fuzzy";
  static constexpr Value kZero = 0;
  static Value add(Value sum, Value product) { return std::max(sum, product); }
  static Value multiply(Value a, Value b) { return std::max(a + b - 1, 0.0); }
};

struct BadlyNamed : Fuzzy {
  static constexpr std::string_view kName = "a $end";
};

Problem custom_problem(const Semiring& semiring, Shape shape, Spice spice, Random& random) {
  const Problem plain = random_problem(shape, {{}, semiring.dtype()}, spice, random);
  return {plain.a(), plain.b(), semiring};
}

Problem fuzzy_problem() {
  const Semiring fuzzy = custom_semiring<Fuzzy>();
  return {matrix_of("1,0.5/0.25,1", fuzzy), matrix_of("0.5,0/1,0.75", fuzzy), fuzzy};
}

TEST(CustomSemiring, GivesTheProductWorkedOutOnPaper) {
  for (const EngineKind engine : {EngineKind::kSystemc, EngineKind::kFast}) {
    const Machine machine{.engine = engine, .checks = std::vector{Check::kFast}};
    const ProductResult result = run_product(fuzzy_problem(), {machine});
    EXPECT_EQ(text_of(result.c), "0.5,0.25/1,0.75");
    EXPECT_EQ(result.array->counts.macs.with_zero_operand, 2);
  }
}

TEST(CustomSemiring, RunsInLockstepOnEveryTypeAndMode) {
  Random random(1);
  for (const Semiring& semiring :
       {custom_semiring<Lawless<bool>>(), custom_semiring<Lawless<std::int32_t>>(),
        custom_semiring<Lawless<std::int64_t>>(), custom_semiring<Lawless<float>>(),
        custom_semiring<Lawless<double>>()}) {
    for (const Hardware& hardware : all_modes(ArraySize{3, 2})) {
      for (const Spice spice : {Spice{}, Spice{true, false}, Spice{false, true}}) {
        const Problem problem = custom_problem(semiring, {4, 7, 5}, spice, random);
        const ProductResult result =
            run_product(problem, {{hardware, EngineKind::kFast, std::vector{Check::kSystemc}}});
        EXPECT_EQ(result.checks.at(Check::kSystemc), std::nullopt);
        EXPECT_EQ(result.c, scalar_fold(problem));
        EXPECT_EQ(result.overflow, std::nullopt);
      }
    }
  }
}

TEST(CustomSemiring, HasNoCheckByDefaultAndStallsLikeAnyOther) {
  EXPECT_TRUE(run_product(fuzzy_problem()).checks.empty());
  const ProductResult result = run_product(
      fuzzy_problem(), {{.checks = std::vector{Check::kFast}, .memory = {.dram_bandwidth = 1}}});
  EXPECT_GT(result.array->counts.ticks.stall, 0);
  EXPECT_TRUE(result.checks.all_agree());
}

struct Throwing : Fuzzy {
  static Value add(Value /*sum*/, Value /*product*/) { throw std::domain_error("no sum"); }
};

TEST(CustomSemiring, ItsExceptionKeepsItsType) {
  const Problem problem(fuzzy_problem().a(), fuzzy_problem().b(), custom_semiring<Throwing>());
  EXPECT_THROW(run_product(problem, {{.engine = EngineKind::kSystemc}}), std::domain_error);
  EXPECT_THROW(run_product(problem, {{.engine = EngineKind::kFast}}), std::domain_error);
}

TEST(CustomSemiring, CrossesBlocksAndThreadsWithTheSameBits) {
  Random random(2);
  for (const bool absent : {false, true}) {
    const Problem problem = custom_problem(custom_semiring<Lawless<double>>(), {150, 131, 260},
                                           {false, absent}, random);
    const auto engine = make_engine(EngineKind::kFast, streams_of(problem), {2});
    EXPECT_EQ(finish(*engine), scalar_fold(problem));
  }
}

TEST(CustomSemiring, LeavesTheSameTracesOnBothEngines) {
  const ScratchFolder folder;
  const auto traces = [&](EngineKind engine) {
    run_product(fuzzy_problem(),
                {.machine = {.engine = engine, .checks = std::vector<Check>{}},
                 .traces = {.vcd = folder.path() / "t.vcd", .events = folder.path() / "e.jsonl"}});
    return folder.read("t.vcd") + folder.read("e.jsonl");
  };
  EXPECT_EQ(traces(EngineKind::kFast), traces(EngineKind::kSystemc));
  EXPECT_THAT(folder.read("t.vcd"), HasSubstr("fuzzy on float64"));
  EXPECT_THAT(folder.read("e.jsonl"), HasSubstr(R"("a":1,"b":1,"acc_before":0,"acc_after":1})"));
}

TEST(CustomSemiring, IsRefusedByWhatHasOnlyTheBuiltInOperators) {
  const auto error = [](EngineKind engine, std::vector<Check> checks) {
    return input_error_of(
        [&] { run_product(fuzzy_problem(), {{.engine = engine, .checks = std::move(checks)}}); });
  };
  EXPECT_THAT(error(EngineKind::kFast, {Check::kEigen}), HasSubstr("with systemc or fast"));
  EXPECT_THAT(error(EngineKind::kOpencl, {}), HasSubstr("the opencl engine has only"));
  EXPECT_THAT(error(EngineKind::kFast, {Check::kRtl}), HasSubstr("the rtl engine has only"));
  EXPECT_THAT(input_error_of([] { make_engine(EngineKind::kRtl, streams_of(fuzzy_problem())); }),
              HasSubstr("run the custom semiring fuzzy on systemc or fast"));
  EXPECT_THAT(input_error_of([] { custom_semiring<Fuzzy>().operators(); }),
              HasSubstr("fuzzy is a custom semiring"));
}

TEST(CustomSemiring, RefusesOtherTypesAndOddNames) {
  EXPECT_THAT(input_error_of(
                  [] { return Problem(matrix_of("1"), matrix_of("1"), custom_semiring<Fuzzy>()); }),
              HasSubstr("the operands are int64 but fuzzy works on float64"));
  EXPECT_THAT(input_error_of([] { custom_semiring<BadlyNamed>(); }),
              HasSubstr("cannot name a semiring"));
}

TEST(CustomSemiring, HasItsLawsTriedOnItsOwnDomain) {
  const Semiring fuzzy = custom_semiring<Fuzzy>();
  const std::vector<double> truths{0.1, 0.7, 0.9, 0.95};
  EXPECT_TRUE(broken_laws(fuzzy, {truths, 1e-12}).empty());
  EXPECT_FALSE(broken_laws(fuzzy, {truths}).empty());
  const auto beyond = broken_laws(fuzzy, {{0.5, 2}, 1e-12});
  const auto law = std::ranges::find(beyond, "zero annihilates", &Law::statement);
  ASSERT_NE(law, beyond.end());
  EXPECT_EQ(law->counter_example, "x = 2 gives 1, not 0");
  EXPECT_THAT(input_error_of([] { test_laws(custom_semiring<Lawless<std::int32_t>>(), {{0.5}}); }),
              HasSubstr("the sample 0.5 does not fit int32"));
}

TEST(CustomSemiring, ReadsItsOperandsFromFiles) {
  const ScratchFolder folder;
  EXPECT_EQ(text_of(load_matrix({folder.write("a.csv", "0.5,1\n")}, custom_semiring<Fuzzy>())),
            "0.5,1");
}

}  // namespace
}  // namespace systolic::test
