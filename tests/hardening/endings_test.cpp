// However a command is cut short, older outputs stay whole and no temporary file is left.

#include <unistd.h>

#include <csignal>
#include <map>

#include "tests/cli/program.hpp"

namespace systolic::test {
namespace {

namespace fs = std::filesystem;

struct Command {
  std::string name;
  std::string quick;  ///< Writes over a kilobyte to standard output and to a file in out/.
  std::string slow;   ///< Writes to out/ after minutes.
};

void PrintTo(const Command& command, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << command.name;
}

class Endings : public Program, public testing::WithParamInterface<Command> {
 protected:
  Endings() {
    shell(
        "{ echo Layer,M,N,K; seq -f 'layer%g,40,40,40' 100; } >small.csv; "
        "{ echo Layer,M,N,K; seq -f 'layer%g,900,900,900' 20000; } >large.csv; "
        "seq -f '%g 0' 40 >small.edges; seq -f '%g 0' 900 >large.edges; "
        "printf "
        "'[general]\\nrun_name=run\\n[architecture_presets]\\nArrayHeight=4\\nArrayWidth=4\\n"
        "IfmapSramSzkB=64\\nFilterSramSzkB=64\\nOfmapSramSzkB=64\\nDataflow=ws\\n' >scale.cfg; "
        "head -n 5 large.csv >few.csv; mkdir -p out/run");
    for (const char* name : {"c.csv", "r.json", "p.html", "t.vcd", "run/COMPUTE_REPORT.csv"}) {
      folder.write(std::string("out/") + name, "old");
    }
    before_ = outputs();
  }

  /// Nothing was replaced, and nothing is half written.
  void expect_outputs_untouched() const { EXPECT_EQ(outputs(), before_); }

  /// A limit on processor time ends a run that has not noticed by then.
  static std::string briefly(const std::string& arguments) {
    return "ulimit -t 20; exec \"$SIM\" " + arguments;
  }

 private:
  std::map<std::string, std::uintmax_t> outputs() const {
    std::map<std::string, std::uintmax_t> sizes;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path() / "out")) {
      if (entry.is_regular_file()) sizes[entry.path()] = entry.file_size();
    }
    return sizes;
  }

  std::map<std::string, std::uintmax_t> before_;
};

INSTANTIATE_TEST_SUITE_P(
    , Endings,
    testing::Values(
        Command{"multiply",
                "--m 30 --k 2 --n 30 --report out/r.json --html out/p.html --vcd out/t.vcd",
                "--m 200 --k 99999 --n 200 --dtype int8 --array 8x8 --engine systemc "
                "--out out/c.csv --html out/p.html"},
        Command{"graph", "graph apsp small.edges --report out/r.json --html out/p.html",
                "graph apsp large.edges --engine systemc --array 8x8 --out out/c.csv"},
        Command{"net", "net small.csv --report out/r.json --html out/p.html",
                "net large.csv --values --engine systemc --out out/c.csv --html out/p.html"},
        Command{"sweep", "sweep small.csv --report out/r.json --html out/p.html",
                "sweep large.csv --dram-latency $(seq -s, 9000) --out out/c.csv"},
        Command{"scalesim", "scalesim -c scale.cfg -t small.csv -p out -s N",
                "scalesim -c scale.cfg -t few.csv -p out --trace-limit-gib 1000000"}),
    [](const auto& test) { return test.param.name; });

TEST_P(Endings, AFullDiskIsStatus1) {
  // A limit on file size fails a write as a full disk does. Pipes are exempt, so messages get out.
  const auto outcome = shell("(ulimit -f 1; sim " + GetParam().quick +
                             " 2>&1 >/dev/null; echo \"status $?\") | cat");
  EXPECT_THAT(outcome.out, HasSubstr("error: cannot write out/"));
  EXPECT_THAT(outcome.out, testing::EndsWith("status 1\n"));
  expect_outputs_untouched();
}

TEST_P(Endings, AClosedPipeEndsItQuietly) {
  const auto outcome =
      shell("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; env --default-signal=PIPE \"$SIM\" " +
            GetParam().quick + " --quiet >&4");
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.err, "");
  // A file that was complete by then, such as the waveform, has rightly replaced the older one.
  EXPECT_EQ(shell("find out -name '*.tmp' -o -empty; cat out/r.json out/p.html").out, "oldold");
}

TEST_P(Endings, CtrlCLeavesNoDraft) {
  // A shell starts background jobs with Ctrl-C ignored.
  const auto outcome =
      shell("env --default-signal=INT \"$SIM\" " + GetParam().slow +
            " & while kill -0 $! && [ -z \"$(find out -name '*.tmp')\" ]; do sleep 0.02; done; "
            "kill -INT $!; wait $!");
  EXPECT_EQ(outcome.status, 128 + SIGINT) << outcome.err;
  expect_outputs_untouched();
}

TEST_P(Endings, AWrongPathIsFoundBeforeTheRun) {
  const auto outcome = shell("mv out elsewhere; touch out; " + briefly(GetParam().slow));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("out/"));
}

TEST_P(Endings, AnUnwritableFolderIsFoundBeforeTheRun) {
  // Permissions bind root only once it has given up the right to override them.
  const std::string unprivileged = geteuid() == 0 ? "setpriv --bounding-set=-dac_override " : "";
  const auto outcome = shell("chmod 555 out out/run; (ulimit -t 20; " + unprivileged + "\"$SIM\" " +
                             GetParam().slow + "); status=$?; chmod 755 out out/run; exit $status");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("Permission denied"));
  expect_outputs_untouched();
}

}  // namespace
}  // namespace systolic::test
