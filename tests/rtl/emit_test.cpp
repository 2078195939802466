#include "rtl/emit.hpp"

#include "tests/support/engine_cases.hpp"

namespace systolic::test {
namespace {

using enum DType;

class EmittedBench : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_UNLESS(has_program("make") && has_program("iverilog") && has_program("verilator") &&
                    has_program("yosys"),
                "needs make, iverilog, verilator and yosys");
  }

  void emit(std::string_view name, DType dtype, const Hardware& hardware) {
    const Problem problem =
        random_problem({5, 4, 7}, {OperatorPair::parse(name), dtype}, {true, true}, random);
    rtl::emit(streams_of(problem, hardware), folder.path() / "my design");
  }

  /// "passed" and "failed" tell make's status; the output follows.
  std::string make(const std::string& arguments) const {
    const auto outcome = folder.shell("make -s -C 'my design' " + arguments);
    return (outcome.status == 0 ? "passed\n" : "failed\n") + outcome.out + outcome.err;
  }

  void break_design(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = folder.read("my design/" + file);
    ASSERT_THAT(text, HasSubstr(from));
    folder.write("my design/" + file, text.replace(text.find(from), from.size(), to));
  }

  ScratchFolder folder;
  Random random{1};
};

auto passes() { return testing::AllOf(testing::StartsWith("passed"), HasSubstr("PASS: ")); }
auto fails() { return testing::AllOf(testing::StartsWith("failed"), HasSubstr("FAIL: tick")); }

TEST_F(EmittedBench, PassesUnderIcarusInEveryMode) {
  for (const Hardware& hardware : all_modes(ArraySize{3, 2})) {
    emit("arithmetic", kInt8, hardware);
    EXPECT_THAT(make(""), passes());
    EXPECT_THAT(make("ARGS='+ports_only +no_stalls'"), passes());
  }
}

TEST_F(EmittedBench, PassesUnderIcarusForEveryOperator) {
  const std::vector<DType> dtypes{kBool, kInt8, kInt16, kInt32, kInt64};
  for (const OperatorPair operators : all_operator_pairs()) {
    emit(operators.name(), dtypes[random() % dtypes.size()], random_hardware(random, 3));
    EXPECT_THAT(make(""), passes()) << operators.name();
  }
}

TEST_F(EmittedBench, PassesUnderVerilatorAndFailsThereWhenBroken) {
  emit("tropical", kInt16, {ArraySize{8, 8}});
  EXPECT_THAT(make("verilator"), passes());
  emit("tropical", kInt16, {ArraySize{2, 3}});
  break_design("systolic_mac.sv", "apply = y < x ? y : x", "apply = y");
  EXPECT_THAT(make("verilator"), fails());
}

TEST_F(EmittedBench, FailsWhenTheDesignIsBroken) {
  for (const Hardware& hardware : all_modes(ArraySize{2, 3})) {
    emit("arithmetic", kInt8, hardware);
    break_design("systolic_mac.sv", "wrapping_product = x * y", "wrapping_product = x * y + 1");
    EXPECT_THAT(make(""), fails());
    EXPECT_THAT(make("ARGS=+ports_only"), fails());
  }
  emit("arithmetic", kInt8, {ArraySize{2, 3}});
  break_design("systolic_skew.sv", "else if (!stall_i)", "else");
  EXPECT_THAT(make("ARGS=+no_stalls"), passes());
  EXPECT_THAT(make(""), fails());
}

TEST_F(EmittedBench, FailsWithoutItsExpectedValues) {
  emit("arithmetic", kInt8, {});
  folder.write("my design/state.hex", "");
  EXPECT_THAT(make(""), testing::StartsWith("failed"));
}

TEST_F(EmittedBench, IsCleanUnderLint) {
  for (const DType dtype : {kBool, kInt8, kInt16, kInt32, kInt64}) {
    for (const ArraySize array : {ArraySize{1, 1}, {3, 2}}) {
      emit("tropical", dtype, {array});
      EXPECT_EQ(make("lint"), "passed\n");
    }
  }
  const auto shell = folder.shell(
      "cd '" SYSTOLIC_SOURCE_DIR
      "/rtl/hdl' && verilator --lint-only -Wall --top-module "
      "systolic_pe_shell systolic_pkg.sv systolic_mac.sv systolic_pe.sv systolic_pe_shell.sv");
  EXPECT_EQ(shell.status, 0) << shell.err;
}

TEST_F(EmittedBench, SynthesizesWithoutLatches) {
  for (const auto& [name, dtype] :
       {std::pair{"boolean", kBool}, {"tropical", kInt16}, {"arithmetic", kInt8}}) {
    emit(name, dtype, {ArraySize{2, 3}, Dataflow::kWeightStationary, Readout::kParallel, true});
    EXPECT_EQ(make("synth"), "passed\n");
    EXPECT_THAT(folder.read("my design/synth.txt"), HasSubstr("DFF"));
  }
  break_design("systolic_mac.sv", "sum_o = sum_i;", "");
  EXPECT_THAT(make("synth"), testing::AllOf(testing::StartsWith("failed"), HasSubstr("DLATCH")));
}

TEST_F(EmittedBench, CostScriptRanksThePes) {
  const auto table = folder.shell("'" SYSTOLIC_SOURCE_DIR
                                  "/scripts/pe-cost' or_and:1 min_plus:8 plus_times:8 | "
                                  "tail -n 3 | sort -t '|' -k 5 -n | cut -d '`' -f 2");
  EXPECT_EQ(table.out, "or_and\nmin_plus\nplus_times\n") << table.err;
}

TEST(Emit, RefusesWhatCannotBeTestedAndWritesNothing) {
  const ScratchFolder folder;
  const auto refusal = [&](const Problem& problem, const Hardware& hardware) {
    return input_error_of([&] { rtl::emit(streams_of(problem, hardware), folder.path() / "out"); });
  };
  EXPECT_THAT(refusal(problem_of("1", "1", "tropical", kFloat64), {}), HasSubstr("int64"));
  EXPECT_THAT(refusal(problem_of("1", "1"), {ArraySize{256, 256}}), HasSubstr("smaller --array"));
  EXPECT_THAT(refusal({Matrix(kInt8, 2, 0), Matrix(kInt8, 0, 2)}, {}),
              HasSubstr("nothing to test"));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

}  // namespace
}  // namespace systolic::test
