#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/helpers.hpp"

namespace systolic::test {

/// Runs the built program in a folder that holds the example's a.csv and b.csv.
class Program : public testing::Test {
 protected:
  Program() {
    folder.write("a.csv", "1,2\n3,4\n");
    folder.write("b.csv", "5,6\n7,8\n");
  }

  /// In `command`, `sim` is the program and `$AB` the flags for the two files.
  ScratchFolder::Outcome shell(const std::string& command) const {
    return folder.shell("export XDG_CACHE_HOME=\"$PWD/cache\"; SIM='" SYSTOLIC_PROGRAM
                        "'; sim() { \"$SIM\" \"$@\"; }; AB='--a a.csv --b b.csv'; " +
                        command);
  }
  ScratchFolder::Outcome run(const std::string& arguments) const {
    return shell("sim " + arguments);
  }

  nlohmann::json report(const std::string& arguments) const {
    const auto outcome = run(arguments + " --report r.json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(folder.read("r.json"));
  }

  void expect_refusals(const std::vector<std::pair<std::string, std::string>>& cases) const {
    const auto before = folder.names();
    for (const auto& [arguments, message] : cases) {
      const auto outcome = run(arguments);
      EXPECT_EQ(outcome.status, 2) << arguments;
      EXPECT_EQ(outcome.out, "") << arguments;
      EXPECT_THAT(outcome.err, HasSubstr(message)) << arguments;
      EXPECT_EQ(folder.names(), before) << arguments;
    }
  }

  ScratchFolder folder;
};

}  // namespace systolic::test
