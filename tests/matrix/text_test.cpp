#include "matrix/formats/matrix_file.hpp"
#include "tests/support/helpers.hpp"

namespace systolic::test {
namespace {

using namespace std::string_literals;

/// The matrix as text, or the error's message.
std::string read_table(const std::string& contents, const TextOptions& options = {}) {
  std::string text;
  const std::string error = input_error_of([&] {
    const auto file = open_matrix_file(InputFile("a.csv", contents), options);
    text = text_of(file->read({{{file->natural_dtype(false)}}}));
  });
  return text.empty() ? error : text;
}

std::string utf16(const std::string& ascii, bool big_endian) {
  std::string bytes;
  for (const char letter : ascii)
    bytes += big_endian ? std::string{0, letter} : std::string{letter, 0};
  return bytes;
}

TEST(Text, ReadsFilesAsPeopleSaveThem) {
  const std::vector<std::string> files{"1.5,2\n3,-4\n",
                                       "1.5,2\r\n3,-4",
                                       "1.5,2\r3,-4\r",
                                       "\xEF\xBB\xBF"s + "1.5,2\n3,-4\n",
                                       "\xFF\xFE" + utf16("1.5\t2\r\n3\t-4\r\n", false),
                                       "\xFE\xFF" + utf16("1.5,2\n3,-4\n", true),
                                       utf16("1.5,2\n3,-4\n", false),
                                       "1,5;2\n3;-4\n",
                                       "1,5\t2\n3\t-4\n",
                                       "sep=;\n1.5;2\n3;-4\n",
                                       "  1.5    2\n  3\t -4  \n",
                                       "1.5,\t2\n3,\t-4\n",
                                       "\"1.5\", \"2\"\n\"3\",\"-4\"\n",
                                       "\"1,5\",2\n3,-4\n",
                                       "\n1.5,2,,\n,,,\n\n3,-4,\n;;\n",
                                       "# weights\n1.5,2 # first\n3,\u00A0\u22124\n",
                                       "Weights of layer 2\n\n1.5 2\n3 -4\n",
                                       "Weights; trained, final\n1.5,2\n3,-4\n",
                                       "Title,,\nx,y\n1.5,2\n3,-4\n",
                                       ",0,1\n0,1.5,2\n1,3,-4\n",
                                       "Title\n,a,b\nx,1.5,2\ny,3,-4\n",
                                       "\"\",\"V1\",\"V2\"\n\"1\",1.5,2\n\"2\",3,-4\n",
                                       "\"V1\" \"V2\"\n\"1\" 1.5 2\n\"2\" 3 -4\n",
                                       "name,a,b\n\"x, y\",1.5,2\nz,3,-4\n",
                                       "\u5217A,\u5217B\n1.5,2\n3,-4\n",
                                       ",a,b\n,1.5,2\n,\u00A0,\n,3,-4\n",
                                       "x,1.5,2\ny,3,-4\n",
                                       ",1.5,2\n,3,-4\n"};
  for (const std::string& file : files) EXPECT_EQ(read_table(file), "1.5,2/3,-4") << file;
}

TEST(Text, KeepsRowsWholeAcrossBufferBoundaries) {
  for (const std::size_t padding : {262140, 262141, 262142, 262143, 600000}) {
    EXPECT_THAT(read_table("1,2" + std::string(padding, ' ') + "\r\n3,x\r\n"),
                HasSubstr("line 2, column 2"));
  }
}

TEST(Text, NotesWhatItSkipped) {
  const auto notes = [](const std::string& contents) {
    return open_matrix_file(InputFile("a.csv", contents))->notes();
  };
  EXPECT_THAT(
      notes(",0,1\n0,5,6\n"),
      testing::ElementsAre("a.csv: skipped 1 title or header row and the column of row labels"));
  EXPECT_THAT(notes("0,1\n5,6\n7,8\n"), testing::ElementsAre(HasSubstr("header=yes")));
  EXPECT_THAT(notes("1;2\n3;6.000\n"), testing::ElementsAre(HasSubstr("decimal=comma")));
  EXPECT_THAT(notes("# remark\n5,6\n"), testing::IsEmpty());
}

TEST(Text, NamesARowOrColumnOfSums) {
  const auto file = open_matrix_file(InputFile("a.csv", ",x,Sum\nr1,1,1\nr2,3,3\nTotal,4,4\n"));
  EXPECT_EQ(text_of(file->read({{{DType::kInt64}}})), "1,1/3,3/4,4");
  EXPECT_THAT(file->notes(),
              testing::IsSupersetOf({HasSubstr("the row 'Total' is read as data"),
                                     HasSubstr("the column 'Sum' is read as data")}));
}

TEST(Text, AFaultInTheFirstRowComesBeforeAnyShape) {
  const std::string unlabelled = "name,x,y\n,1,2\n,3,4\n";
  EXPECT_THAT(
      input_error_of([&] { open_matrix_file(InputFile("a.csv", unlabelled)); }),
      testing::AllOf(HasSubstr("line 2, column 1: the cell is empty"), HasSubstr("labels")));
  EXPECT_EQ(read_table(unlabelled, {.labels = true}), "1,2/3,4");
  EXPECT_THAT(input_error_of([&] { open_matrix_file(InputFile("a.csv", "x,1,2\n5,3,4\n")); }),
              HasSubstr("'x' is not a number"));
}

TEST(Text, ChoosesInt64OnlyForWholeNumbers) {
  const auto dtype = [](const std::string& contents, bool infinity_is_whole) {
    return open_matrix_file(InputFile("a.csv", contents))->natural_dtype(infinity_is_whole);
  };
  EXPECT_EQ(dtype("1,-2\n+3,TRUE\n", false), DType::kInt64);
  EXPECT_EQ(dtype("1,inf\n", true), DType::kInt64);
  for (const char* file : {"1,inf\n", "1,2\n3,4.0\n", "1e3\n", "1;2,0\n", "nan\n"}) {
    EXPECT_EQ(dtype(file, false), DType::kFloat64) << file;
  }
}

TEST(Text, AMistypedNumberIsNeverAHeaderOrALabel) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1,2x\n3,4\n", "a.csv, line 1, column 2: '2x' is not a number"},
      {"1O,2O\n3,4\n", "line 1, column 1"},
      {"\uFF11,\uFF12\n3,4\n", "line 1, column 1"},
      {"\uFF0D\uFF11\uFF0E\uFF15\n3\n", "line 1, column 1"},
      {"\u0661,\u0969\n3,4\n", "line 1, column 1"},
      {"\uFF11,2\n\uFF13,4\n", "line 1, column 1"},
      {"l2\n3\n", "line 1, column 1"},
      {"x,2\n3,4\n", "line 1, column 1"},
      {"1;2\n#WERT!;4\n", "line 2, column 1"},
      {"1,2\n#####,4\n", "line 2, column 1"},
      {"1\n\"\"\n3\n", "the cell is empty"},
      {",a,b\n,1,2\n\"\"\n", "line 3, column 2: this row has 0 values"},
      {"<NA>,<NA>\n1,2\n", "line 1, column 1"},
      {"x,2,3\n", "line 1, column 1"},
      {"1,2\nx,4\n", "line 2, column 1"},
      {"1,2\nx,y\n", "line 2, column 1"},
      {"NA,NA\n3,4\n", "line 1, column 1"},
      {"#N/A,2\n3,4\n", "line 1, column 1"},
      {"1,2\n3,4\x1b[0m\n", "'4\\x1b[0m'"},
      {"1,2\n\n3\n", "line 3, column 2: this row has 1 value but the one on line 1 has 2"},
      {"1,2\n3,4,5\n", "line 2, column 3"},
      {"1,99999999999999999999\n", "does not fit int64"},
      {"```\n1,2\n3,4\n```\n", "and this one is '```'"},
      {"\xFF\xFE" + utf16("1,2\n", false) + "3", "broken UTF-16"},
      {"", "holds no numbers"},
      {"abc\n", "line 1, column 1"},
      {"PK\x03\x04", "archive or a workbook"}};
  for (const auto& [file, message] : cases)
    EXPECT_THAT(read_table(file), HasSubstr(message)) << file;
}

TEST(Text, AsksWhereTwoReadingsAreLikely) {
  const std::string numbered = "0,1,2\n5,6,7\n";
  EXPECT_THAT(read_table(numbered), HasSubstr("--header yes or --header no"));
  EXPECT_EQ(read_table(numbered, {.header = true}), "5,6,7");
  EXPECT_EQ(read_table(numbered, {.header = false}), "0,1,2/5,6,7");
  EXPECT_EQ(read_table("0,1\n1,0\n"), "0,1/1,0");

  const std::string printed = "   a  b\n0  5  6\n1  7  8\n";
  EXPECT_THAT(read_table(printed), HasSubstr("--labels yes or --labels no"));
  EXPECT_EQ(read_table(printed, {.labels = true}), "5,6/7,8");

  const std::string grouped = "\"1,234\",2\n";
  EXPECT_THAT(read_table(grouped), HasSubstr("--decimal"));
  EXPECT_EQ(read_table(grouped, {.decimal_comma = false}), "1234,2");
  EXPECT_EQ(read_table(grouped, {.decimal_comma = true}), "1.234,2");
  EXPECT_THAT(read_table("1.234;2\n3;4,5\n"), HasSubstr("--decimal"));
  EXPECT_EQ(read_table("1.234;2\n3;4,5\n", {.decimal_comma = true}), "1234,2/3,4.5");
  EXPECT_EQ(read_table("1,5\n2,5\n", {.decimal_comma = true}), "1.5/2.5");

  for (const char* file : {"1,,3\n4,5,6\n", "1,2,\n4,5,6\n", "1,2,3\n,5,6\n", "a,b\n,1\n2,3\n"}) {
    EXPECT_THAT(read_table(file), HasSubstr("--empty")) << file;
  }
  EXPECT_EQ(read_table("1,,3\n4,5,\n", {.empty_cell = "0.5"}), "1,0.5,3/4,5,0.5");
  EXPECT_EQ(read_table("1,,3\n4,5,\n", {.empty_cell = "absent"}), "1,_,3/4,5,_");
}

}  // namespace
}  // namespace systolic::test
