#include "cli/commands.hpp"
#include "cli/network_flags.hpp"
#include "cli/outputs.hpp"
#include "report/json_report.hpp"
#include "report/network_records.hpp"
#include "report/network_summary.hpp"
#include "report/page/page.hpp"

namespace systolic::cli {
namespace {

class SweepCommand {
 public:
  explicit SweepCommand(Console& console) : console_(console), outputs_(console) {}

  void add_to(Command& command) {
    layers_.add_to(command, options_.network.dtype);
    const auto list_of = [this](const std::string& setting) {
      return [this, setting](const std::string& list) {
        options_.space.add(setting, list);
        if (setting == "sram-kb") sram_list_ = list;
      };
    };
    add_hardware_flags(
        command, options_.network.machine,
        {{"array", {"RxC,...", "Arrays to try (default 32x32)", list_of("array")}},
         {"dataflow",
          {"NAME,...", "Dataflows to try (default os,ws,is); best picks for each layer",
           list_of("dataflow")}},
         {"sram-kb",
          {"KB,...", "Scratchpads to try: one size for all three, or A:B:C", list_of("sram-kb")}},
         {"dram-bandwidth", {"BYTES,...", "Bytes a tick to try", list_of("dram-bandwidth")}},
         {"dram-latency", {"TICKS,...", "Latencies to try", list_of("dram-latency")}}});
    command.option("--pes", "N,...", "Also try every array with this many PEs", list_of("pes"));
    command.group("Running");
    command.option("--shard", "I/N", "Only every Nth design, from the Ith; I counts from 0 or 1",
                   [this](const std::string& text) { options_.shard = Shard::parse(text); });
    add_threads_flag(command, options_.network.machine.threads);
    outputs_.add_to(command);
    outputs_.add_page_flag(command);
  }

  int run() {
    Machine& machine = options_.network.machine;
    outputs_.spare_files_of(machine);
    OutputFile& out = outputs_.open_for_text(layers_.inputs(), {".csv", ".json"});
    if (std::ranges::count(sram_list_, ',') == 2 && sram_list_.find(':') == std::string::npos) {
      console_.note("--sram-kb lists three designs here; write A:B:C for one with three sizes");
    }
    machine.progress = console_.progress();
    const SweepResult result = run_sweep(layers_.load(console_), options_, console_.messages());

    console_.clear_progress();
    out.write(out.path().extension() == ".json" ? json_report(result) : sweep_csv(result));
    outputs_.write_report([&] { return json_report(result); });
    outputs_.write_page([&] { return html_page(result, file_names(layers_.inputs())); });
    return outputs_.finish(summary(result));
  }

 private:
  Console& console_;
  LayerFlags layers_;
  SweepOptions options_;
  std::string sram_list_;
  Outputs outputs_;
};

}  // namespace

void define_sweep(Command program, Console& console) {
  const auto job = std::make_shared<SweepCommand>(console);
  Command command =
      program.add_command("sweep", "Run a network on many designs, and mark the Pareto front");
  job->add_to(command);
  command.examples(
      "  systolic-sim sweep resnet50 --pes 1024,4096 --sram-kb 64,512 --dram-bandwidth 16,64\n"
      "  systolic-sim sweep layers.csv --array 16x16,32x32 --dataflow best --shard 3/8 --out "
      "3.csv");
  command.on_run([job] { return job->run(); });
}

}  // namespace systolic::cli
