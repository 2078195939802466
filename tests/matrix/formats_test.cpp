#include <fmt/format.h>

#include "matrix/formats/matrix_file.hpp"
#include "tests/support/helpers.hpp"
#include "tests/support/property.hpp"

namespace systolic::test {
namespace {

using namespace std::string_literals;

std::string read(const std::string& contents, bool vector_is_column = false) {
  std::string text;
  const std::string error = input_error_of([&] {
    const auto file = open_matrix_file(InputFile("a", contents));
    const Semiring semiring({}, file->natural_dtype(false));
    text = text_of(file->read({semiring.value_rules(), vector_is_column,
                               [&](Word a, Word b) { return semiring.add_operands(a, b); }}));
  });
  return text.empty() ? error : text;
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n",
                                         type, fortran ? "True" : "False", shape);
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return "\x93NUMPY"s + version + '\0' + length + header + data;
}

TEST(Npy, ReadsEveryVersionOrderAndType) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_EQ(read(npy("'|i1'", "(2, 3)", "\1\2\3\4\5\xFA", false, version)), "1,2,3/4,5,-6");
  }
  EXPECT_EQ(read(npy("'|i1'", "(3, 2)", "\1\2\3\4\5\6", true)), "1,4/2,5/3,6");
  EXPECT_EQ(read(npy("'>i2'", "(1, 2)", "\1\2\xFF\xFE")), "258,-2");
  EXPECT_EQ(read(npy("'<u2'", "(1L, 1L)", "\xFF\xFF")), "65535");
  EXPECT_EQ(read(npy("'>f4'", "()", "\x3F\xC0\0\0"s)), "1.5");
  EXPECT_EQ(read(npy("'<f2'", "(1,)", "\0\xC1"s)), "-2.5");
  EXPECT_EQ(read(npy("'|b1'", "(3,)", "\0\1\7"s)), "0,1,1");
  EXPECT_EQ(read(npy("'|u1'", "(2,)", "\1\xFF"), /*vector_is_column=*/true), "1/255");
}

TEST(Npy, RefusesWhatItCannotHold) {
  EXPECT_THAT(read(npy("'|O'", "(1,)", "")), HasSubstr("object arrays"));
  EXPECT_THAT(read(npy("'<c16'", "(1,)", "")), HasSubstr("complex arrays"));
  EXPECT_THAT(read(npy("[('x', '<i4')]", "(1,)", "")), HasSubstr("record arrays"));
  EXPECT_THAT(read(npy("'|i1'", "(1, 1, 1)", "\1")), HasSubstr("3 dimensions"));
  EXPECT_THAT(read(npy("'|i1'", "(2, 2)", "\1\2\3")), HasSubstr("takes 4 bytes but 3 follow"));
  EXPECT_THAT(read(npy("'<f8'", "(4000000000, 2)", "")), HasSubstr("the limit is"));
  EXPECT_THAT(read(npy("'<u8'", "(1,)", std::string(8, '\xFF'))),
              HasSubstr("row 0, column 0: '18446744073709551615' does not fit int64"));
  const std::string whole = npy("'|i1'", "(1, 1)", "\1");
  for (std::size_t size = 6; size < whole.size(); ++size) {
    EXPECT_THAT(read(whole.substr(0, size)), testing::StartsWith("a: ")) << size;
  }
}

std::string mtx(std::string lines) {
  std::ranges::replace(lines, '/', '\n');
  return read("%%MatrixMarket " + lines);
}

TEST(MatrixMarket, ReadsEveryLayoutAndSymmetry) {
  EXPECT_EQ(mtx("matrix coordinate real symmetric/2 2 2/1 1 5/2 1 3"), "5,3/3,_");
  EXPECT_EQ(mtx(" MATRIX Coordinate Real General//  1 1 1//1 1 12."), "12");
  EXPECT_EQ(mtx("matrix coordinate integer skew-symmetric/% note/2 2 1/2 1 -3"), "_,3/-3,_");
  EXPECT_EQ(mtx("matrix coordinate integer hermitian/2 2 1/2 1 4"), "_,4/4,_");
  EXPECT_EQ(mtx("matrix coordinate pattern general/1 2 1/1 2"), "_,1");
  EXPECT_EQ(mtx("matrix coordinate integer general/1 2 3/1 1 2/1 2 0/1 1 5"), "7,0");
  EXPECT_EQ(mtx("matrix array real general/2 3/1/2/3/4/5/6.5"), "1,3,5/2,4,6.5");
  EXPECT_EQ(mtx("matrix array unsigned-integer symmetric/2 2/1/2/3"), "1,2/2,3");
  EXPECT_EQ(mtx("matrix array integer skew-symmetric/3 3/1/2/3"), "0,-1,-2/1,0,-3/2,3,0");
}

TEST(MatrixMarket, ARealMatrixIsRealHoweverItsValuesAreWritten) {
  const auto dtype = [](const std::string& field, const std::string& value, bool under_min) {
    const std::string text =
        fmt::format("%%MatrixMarket matrix coordinate {} general\n1 1 1\n1 1 {}\n", field, value);
    return open_matrix_file(InputFile("a", text))->natural_dtype(under_min);
  };
  EXPECT_EQ(dtype("real", "4000000000", false), DType::kFloat64);
  EXPECT_EQ(dtype("double", "4", true), DType::kFloat64);
  EXPECT_EQ(dtype("integer", "4", false), DType::kInt64);
  EXPECT_EQ(dtype("real", "inf", true), DType::kInt64);
}

TEST(MatrixMarket, NeverCountsAnEntryAndItsMirrorTwice) {
  for (const std::string rest : {"symmetric/2 2 2/2 1 3/1 2 3", "symmetric/2 2 2/1 2 3/2 1 0",
                                 "skew-symmetric/2 2 2/2 1 3/1 2 -3"}) {
    EXPECT_THAT(mtx("matrix coordinate integer " + rest),
                testing::AllOf(HasSubstr("line 4"), HasSubstr("list one triangle")));
  }
  EXPECT_EQ(mtx("matrix coordinate integer symmetric/3 3 3/1 2 3/3 1 4/1 2 2"),
            "_,5,4/5,_,_/4,_,_");
  const auto both = open_matrix_file(
      InputFile("a", "%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n2 1\n1 2\n"));
  EXPECT_EQ(text_of(both->read({{}, false, [](Word a, Word b) { return std::min(a, b); }})),
            "_,1/1,_");
}

TEST(MatrixMarket, ChecksCountsIndicesAndSizes) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"matrix coordinate real general/2 2 2/1 1 5.5", "2 entries declared, 1 found"},
      {"matrix coordinate real general/2 2 1/1 1 5/2 2 6", "1 entries declared, 2 found"},
      {"matrix coordinate real general/2 2 1/1 3 5", "line 3, column 2: index 3 is outside 1 to 2"},
      {"matrix coordinate real general/2 2 1/0 1 5", "counts from 1"},
      {"matrix coordinate real general/2 2 1/1 1", "row column value"},
      {"matrix coordinate real general/2 2 1/1 1 x", "line 3, column 3"},
      {"matrix coordinate real skew-symmetric/1 1 1/1 1 2", "only zeros on its diagonal"},
      {"matrix coordinate complex general/1 1 0", "complex"},
      {"matrix coordinate complex hermitian/1 1 0", "complex"},
      {"matrix coordinate real odd/1 1 0", "choose from general, symmetric"},
      {"matrix coordinate real symmetric/1 2 0", "cannot be symmetric"},
      {"matrix coordinate real general/4000000000 4000000000 0", "the limit is"},
      {"matrix array real general/4000000000 4000000000", "the limit is"},
      {"matrix coordinate integer general/1 1 2/1 1 9223372036854775807/1 1 1",
       "cannot be combined"},
      {"matrix coordinate real general", "ends before"}};
  for (const auto& [file, message] : cases) EXPECT_THAT(mtx(file), HasSubstr(message)) << file;
}

RC_GTEST_PROP(Formats, RoundTripEveryType, (Word seed)) {
  std::mt19937_64 random(seed);
  const ScratchFolder folder;
  for (const DType dtype : all_dtypes()) {
    for (const std::string name : {"c.csv", "c.tsv", "c.npy", "c.mtx"}) {
      const Semiring semiring(OperatorPair::parse(seed % 2 == 0 ? "tropical" : "arithmetic"),
                              dtype);
      const Shape shape{1 + static_cast<Index>(random() % 4), 1 + static_cast<Index>(random() % 4),
                        1};
      const Problem problem = random_problem(shape, semiring, {true, name == "c.mtx"}, random);
      OutputFile out(folder.path() / name);
      write_matrix(out, format_for_output(name), problem.a(), semiring.integer_infinities());
      out.commit();
      const auto file = open_matrix_file(InputFile(out.path()), {.header = false});
      RC_ASSERT(text_of(file->read({semiring.value_rules()})) == text_of(problem.a()));
    }
  }
}

}  // namespace
}  // namespace systolic::test
