#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "report/summary.hpp"
#include "workloads/scalesim/scalesim.hpp"

namespace systolic::cli {

void define_scalesim(Command program, Console& console) {
  const auto job = std::make_shared<scalesim::ScalesimOptions>();
  Command command = program.add_command(
      "scalesim", "Stand in for SCALE-Sim: its flags and files in, its reports and traces out");
  command.option("-c", "FILE", "The config (default: ./configs/scale.cfg)",
                 [job](const std::string& path) { job->config = path; });
  command.option("-t", "FILE",
                 fmt::format("The topology, or a shipped network [{}]",
                             fmt::join(shipped_network_names(), " ")),
                 [job](const std::string& path) { job->topology = path; });
  command.choice("-i", "The kind of topology; by default the file tells", kLayerListKindNames,
                 job->list.kind);
  command.option("-p", "FOLDER", "Where the run's folder goes (default: ./results)",
                 [job](const std::string& path) { job->folder = path; });
  command.option("-s", "Y|N", "Whether to write traces (default: Y)",
                 [job](const std::string& text) {
                   constexpr std::array<std::string_view, 4> kAnswers{"y", "n", "yes", "no"};
                   job->write_traces = find_name("answer", text, kAnswers) % 2 == 0;
                 });
  command.option("-l", "FILE", "A layout, which is accepted and not read",
                 [&console](const std::string&) {
                   console.warn("custom layouts are not modelled, so -l has no effect");
                 });
  command.count("--trace-limit-gib", "Skip traces that would be larger than this (default: 8)", 0,
                Index{1} << 20, [job](Index limit) { job->trace_limit_gib = limit; });
  add_quiet_flag(command, console);
  command.examples(
      "  systolic-sim scalesim -c scale.cfg -t Resnet18.csv -p results\n"
      "  systolic-sim scalesim -c scale.cfg -t bert-block -s N");
  command.on_run([job, &console] {
    OutputFile printed("-");
    const auto result =
        scalesim::run_scalesim(*job, printed, console.messages(), console.progress());
    console.clear_progress();
    printed.commit();
    console.print(summary(result));
    return 0;
  });
}

}  // namespace systolic::cli
