#include "workloads/product/operands.hpp"

#include <string>

#include "tests/support/helpers.hpp"

namespace systolic::test {
namespace {

TEST(Operands, AShapeThatIsRefusedComesWithWhatWasSkipped) {
  const ScratchFolder folder;
  ProblemSource source;
  source.a.path = folder.write("a.csv", ",2,3\n4,5,6\n7,8,9\n");
  source.b.path = folder.write("b.csv", "1\n2\n3\n");
  std::string said;
  const auto keep = [&](const std::string& text) { said += text; };
  EXPECT_THAT(input_error_of([&] { load_problem(source, {keep, keep}); }), HasSubstr("A is 2x2"));
  EXPECT_THAT(said, HasSubstr("a.csv: skipped 1 title or header row and the column of row labels"));
}

}  // namespace
}  // namespace systolic::test
