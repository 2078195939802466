
#include "matrix/number_format.hpp"
#include "matrix/number_parse.hpp"
#include "matrix/random_matrix.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/property.hpp"

namespace systolic::test {
namespace {

using enum DType;

std::string reread(std::string_view text, DType dtype, bool infinities = false) {
  const auto word = parse_number(text, {{dtype, infinities}});
  return word ? format_number(*word, {dtype, infinities}) : "refused";
}

TEST(Numbers, ReadsWhatPeopleType) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"+3", "3"},         {"1E3", "1000"}, {"\u22122.5", "-2.5"}, {"Infinity", "inf"},
      {"-\u221E", "-inf"}, {"-NaN", "nan"}, {"TRUE", "1"},         {"false", "0"},
      {".5", "0.5"},       {"12.", "12"},   {"-0", "-0"},          {"1e-400", "0"}};
  for (const auto& [text, value] : cases) EXPECT_EQ(reread(text, kFloat64), value) << text;
  for (const char* text : {"", "-", "--1", "+-1", "1e", "0x10", "1 2", "1_000", "1e999", "-true"}) {
    EXPECT_EQ(reread(text, kFloat64), "refused") << text;
  }
}

TEST(Numbers, IntegersTakeOnlyWhatTheyHoldExactly) {
  EXPECT_EQ(reread("-128", kInt8), "-128");
  EXPECT_EQ(reread("-9223372036854775808", kInt64), "-9223372036854775808");
  EXPECT_EQ(reread("9007199254740993.0", kInt64), "9007199254740993");
  EXPECT_EQ(reread("1.20e1", kInt8), "12");
  for (const char* text : {"128", "1.5", "inf", "nan", "1.00000000000000000001", "1e-400"}) {
    EXPECT_EQ(reread(text, kInt8), "refused") << text;
  }
  EXPECT_EQ(reread("9223372036854775808", kInt64), "refused");
  EXPECT_EQ(reread("2", kBool), "refused");
  EXPECT_EQ(parse_number("-0.5", {{kBool}, /*nonzero_is_true=*/true}), 1U);
}

TEST(Numbers, ExtremeIntegersAreInfinitiesOnlyOnRequest) {
  EXPECT_EQ(parse_number("inf", {{kInt8, true}}), 127U);
  EXPECT_EQ(reread("-128", kInt8, true), "-inf");
  EXPECT_EQ(reread("126", kInt8, true), "126");
}

TEST(Numbers, FloatsRoundToNearestOnce) {
  EXPECT_EQ(reread("2049", kFloat16), "2048");
  EXPECT_EQ(reread("2051", kFloat16), "2052");
  EXPECT_EQ(reread("2049.00000000000000000001", kFloat16), "2050");
  EXPECT_EQ(parse_number("65519", {{kFloat16}}), 0x7BFFU);
  EXPECT_EQ(reread("65520", kFloat16), "refused");
  EXPECT_EQ(parse_number("6e-8", {{kFloat16}}), 1U);
  EXPECT_EQ(parse_number("3.14159", {{kBFloat16}}), 0x4049U);
  EXPECT_EQ(reread("0.1", kFloat32), "0.1");
  EXPECT_EQ(reread("1e39", kFloat32), "refused");
}

TEST(Numbers, EveryHalfReadsBackToItsBits) {
  for (const DType dtype : {kFloat16, kBFloat16}) {
    for (Word bits = 0; bits <= 0xFFFF; ++bits) {
      if (std::isnan(to_double(bits, {dtype}))) continue;
      ASSERT_EQ(parse_number(format_number(bits, {dtype}), {{dtype}}), bits);
    }
  }
}

RC_GTEST_PROP(Numbers, DoublesReadBackToTheirBits, (Word bits)) {
  const Word word = to_word(from_word<double>(bits * 0x9E3779B97F4A7C15));
  RC_ASSERT(parse_number(format_number(word, {kFloat64}), {{kFloat64}}).value() == word);
}

TEST(Numbers, TypesPromoteAsInNumpy) {
  EXPECT_EQ(promote(kBool, kInt8), kInt8);
  EXPECT_EQ(promote(kInt8, kFloat16), kFloat16);
  EXPECT_EQ(promote(kFloat16, kInt16), kFloat32);
  EXPECT_EQ(promote(kInt32, kFloat32), kFloat64);
  EXPECT_EQ(promote(kInt64, kInt16), kInt64);
  EXPECT_EQ(promote(kFloat16, kBFloat16), kFloat32);
}

TEST(RandomMatrix, DependsOnSeedAndStreamAlone) {
  EXPECT_EQ(text_of(random_matrix(kInt64, 1, 5, 0)), "9,9,1,-5,5");
  EXPECT_NE(random_matrix(kFloat32, 3, 3, 0, 0), random_matrix(kFloat32, 3, 3, 0, 1));
  EXPECT_NE(random_matrix(kFloat32, 3, 3, 0), random_matrix(kFloat32, 3, 3, Word{1} << 32U));
}

TEST(Matrix, TransposesValuesAndPresence) {
  EXPECT_EQ(text_of(transposed(matrix_of("1,_,3/4,5,6"))), "1,4/_,5/3,6");
}

TEST(Matrix, RefusesAVastSizeBeforeAllocating) {
  EXPECT_THAT(input_error_of([] { return Matrix(kInt64, 4'000'000'000, 4'000'000'000); }),
              HasSubstr("the limit is 1073741824 elements"));
}

}  // namespace
}  // namespace systolic::test
