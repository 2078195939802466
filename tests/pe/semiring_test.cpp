#include <algorithm>

#include "matrix/number_format.hpp"
#include "pe/laws.hpp"
#include "tests/support/helpers.hpp"

namespace systolic::test {
namespace {

using enum DType;

/// zero ADD (a MUL b)
std::string product(std::string_view name, DType dtype, std::string_view a, std::string_view b) {
  const Semiring semiring(OperatorPair::parse(name), dtype);
  const Word term = semiring.multiply(parse_number(a, semiring.value_rules()).value(),
                                      parse_number(b, semiring.value_rules()).value());
  return format_number(semiring.add(semiring.zero(), term), semiring.sum_encoding());
}

TEST(Semiring, ReadsNamesLoosely) {
  const std::vector<std::pair<std::string, std::string>> names{
      {"arithmetic", "plus_times"}, {"Boolean", "or_and"},   {"TROPICAL", "min_plus"},
      {"gf2", "xor_and"},           {"MinPlus", "min_plus"}, {"Max.Plus", "max_plus"},
      {"LOR-LAND", "or_and"}};
  for (const auto& [given, name] : names) EXPECT_EQ(OperatorPair::parse(given).name(), name);
  for (const char* name : {"tropic", "first_plus", "plus_", "plus_times_min", ""}) {
    EXPECT_THAT(input_error_of([&] { OperatorPair::parse(name); }),
                HasSubstr("choose from arithmetic, boolean, tropical"));
  }
}

TEST(Semiring, AppliesEachOperator) {
  const std::vector<std::pair<std::string, std::string>> results{
      {"plus", "-4"},   {"times", "-21"}, {"min", "-7"},     {"max", "3"},
      {"or", "1"},      {"and", "1"},     {"xor", "0"},      {"first", "3"},
      {"second", "-7"}, {"pair", "1"},    {"absdiff", "10"}, {"sqdiff", "100"}};
  for (const DType dtype : {kInt8, kInt64, kBFloat16, kFloat64}) {
    for (const auto& [mul, result] : results)
      EXPECT_EQ(product("plus_" + mul, dtype, "3", "-7"), result);
  }
}

TEST(Semiring, NarrowTypesAccumulateWideAndIntegersWrap) {
  EXPECT_EQ(product("arithmetic", kInt8, "-128", "-128"), "16384");
  EXPECT_EQ(product("arithmetic", kFloat16, "2047", "2047"), "4190209");
  EXPECT_EQ(product("arithmetic", kInt32, "65536", "32768"), "-2147483648");
  EXPECT_EQ(product("arithmetic", kInt64, "9223372036854775807", "2"), "-2");
}

TEST(Semiring, IntegerInfinitiesFollowTheFloatRules) {
  for (const DType dtype : {kInt8, kInt16, kInt32, kInt64, kFloat32}) {
    EXPECT_EQ(product("tropical", dtype, "inf", "-5"), "inf");
    EXPECT_EQ(product("tropical", dtype, "5", "-inf"), "-inf");
    EXPECT_EQ(product("tropical", dtype, "-inf", "inf"), "inf");
    EXPECT_EQ(product("max_plus", dtype, "inf", "-inf"), "-inf");
    EXPECT_EQ(product("max_times", dtype, "inf", "0"), "-inf");
    EXPECT_EQ(product("max_times", dtype, "-inf", "-2"), "inf");
    EXPECT_EQ(product("max_sqdiff", dtype, "inf", "inf"), "-inf");
  }
  EXPECT_EQ(product("tropical", kInt8, "126", "126"), "252");
  EXPECT_EQ(product("max_plus", kInt32, "2000000000", "2000000000"), "inf");
  EXPECT_EQ(product("min_times", kInt64, "4000000000", "-4000000000"), "-inf");
}

TEST(Semiring, MinKeepsTheEarlierOfEqualsAndNanIsCanonical) {
  const Semiring tropical(OperatorPair::parse("tropical"), kFloat32);
  EXPECT_EQ(tropical.add(to_word(0.0F), to_word(-0.0F)), to_word(0.0F));
  EXPECT_EQ(tropical.add(to_word(-0.0F), to_word(0.0F)), to_word(-0.0F));
  EXPECT_EQ(Semiring({}, kFloat32).multiply(to_word(HUGE_VALF), 0), 0x7FC00000U);
}

std::string verdict(std::string_view name, DType dtype, std::string_view statement) {
  const auto laws = test_laws({OperatorPair::parse(name), dtype});
  return std::ranges::find(laws, statement, &Law::statement)->counter_example.value_or("holds");
}

TEST(Laws, HoldForTrueSemirings) {
  for (const char* name : {"arithmetic", "tropical", "max_min", "boolean", "gf2"}) {
    const OperatorPair operators = OperatorPair::parse(name);
    for (const Law& law : test_laws({operators, operators.default_dtype()})) {
      if (law.statement == "ADD is idempotent") continue;
      EXPECT_EQ(law.counter_example, std::nullopt) << name << ": " << law.statement;
    }
  }
}

TEST(Laws, ComeWithACounterExampleWhereTheyFail) {
  EXPECT_EQ(verdict("arithmetic", kInt64, "ADD is idempotent"), "x = 1 gives 2, not 1");
  EXPECT_EQ(verdict("plus_first", kInt8, "MUL is commutative"), "x = 1, y = 2 gives 1, not 2");
  EXPECT_THAT(verdict("max_times", kInt64, "MUL distributes from the left"), HasSubstr("x = -1"));
  EXPECT_THAT(verdict("arithmetic", kFloat64, "ADD is associative"), HasSubstr("gives"));
  EXPECT_THAT(verdict("plus_pair", kInt64, "MUL has an identity"), HasSubstr("no value serves"));
}

}  // namespace
}  // namespace systolic::test
