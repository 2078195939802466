#include "base/output_file.hpp"

#include "base/error.hpp"
#include "tests/support/helpers.hpp"

namespace systolic::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

TEST(OutputFile, ReplacesTheTargetOnlyWhenWhole) {
  const ScratchFolder folder;
  const fs::path path = folder.write("c.csv", "old");
  {
    OutputFile abandoned(path);
    abandoned.write("half");
    abandoned.flush();
    EXPECT_EQ(folder.read("c.csv"), "old");
  }
  EXPECT_THAT(folder.names(), ElementsAre("c.csv"));
  OutputFile file(path);
  file.write("new");
  file.commit();
  EXPECT_EQ(folder.read("c.csv"), "new");
  EXPECT_THAT(folder.names(), ElementsAre("c.csv"));
}

TEST(OutputFile, KeepsLinksAndPermissions) {
  const ScratchFolder folder;
  fs::permissions(folder.write("real", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real", folder.path() / "link");
  OutputFile file(folder.path() / "link");
  file.write("new");
  file.commit();
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(folder.read("real"), "new");
  EXPECT_EQ(fs::status(folder.path() / "real").permissions() & fs::perms::others_all,
            fs::perms::none);
}

TEST(OutputFile, ReportsAWrongPathAtOnceAndAFullDiskAsARunError) {
  const ScratchFolder folder;
  EXPECT_THAT(input_error_of([&] { const OutputFile file(folder.path() / "no/c.csv"); }),
              HasSubstr("create the folder"));
  EXPECT_THAT(input_error_of([&] { const OutputFile file(folder.path()); }),
              HasSubstr("Is a directory"));
  OutputFile full("/dev/full");
  full.write("1");
  EXPECT_THROW(full.commit(), RunError);
}

TEST(OutputFile, NeverNamesAnInputOrAnotherOutput) {
  const ScratchFolder folder;
  const fs::path input = folder.write("a.csv", "1");
  fs::create_hard_link(input, folder.path() / "hard");
  const auto check = [&](const std::vector<fs::path>& outputs) {
    return input_error_of([&] { check_outputs_are_distinct(outputs, {&input, 1}); });
  };
  EXPECT_THAT(check({folder.path() / "./a.csv"}), HasSubstr("would replace the input"));
  EXPECT_THAT(check({folder.path() / "hard"}), HasSubstr("would replace the input"));
  EXPECT_THAT(check({folder.path() / "c", folder.path() / "./c"}), HasSubstr("two outputs"));
  EXPECT_EQ(check({"/dev/null", "/dev/null", folder.path() / "c"}), "no error");
}

}  // namespace
}  // namespace systolic::test
