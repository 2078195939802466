#include <fmt/format.h>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/network_flags.hpp"
#include "cli/outputs.hpp"
#include "report/json_report.hpp"
#include "report/network_records.hpp"
#include "report/network_summary.hpp"
#include "report/page/page.hpp"
#include "report/summary.hpp"

namespace systolic::cli {
namespace {

class NetCommand {
 public:
  explicit NetCommand(Console& console) : console_(console), outputs_(console) {}

  void add_to(Command& command) {
    layers_.add_to(command, options_.dtype);
    command.flag("--values", "Really run each layer, on seeded tensors", options_.values);
    add_seed_flag(command, options_.seed);
    const auto choose_dataflow = [this](const std::string& text) {
      const auto dataflow = parse_dataflow_or_best(text);
      options_.best_dataflow = !dataflow;
      if (dataflow) options_.machine.hardware.dataflow = *dataflow;
    };
    add_hardware_flags(
        command, options_.machine,
        {{"array", {"RxC", "Size of the array (default 32x32)"}},
         {"dataflow",
          {"NAME", "What stays in the PE, or the quickest for each layer [os ws is best]",
           choose_dataflow}}});
    add_engine_flags(command, options_.machine);
    outputs_.add_to(command);
    outputs_.add_page_flag(command);
  }

  int run() {
    Machine& machine = options_.machine;
    const bool wants_checks = machine.checks && !machine.checks->empty();
    if (!options_.values && (wants_checks || machine.engine != EngineKind::kAuto)) {
      throw InputError("--engine and --check are for a run with values; add --values");
    }
    outputs_.spare_files_of(machine);
    OutputFile& out = outputs_.open_for_text(layers_.inputs(), {".csv", ".json"});
    machine.progress = console_.progress();
    const NetworkResult result = run_network(layers_.load(console_), options_, console_.messages());

    console_.clear_progress();
    out.write(out.path().extension() == ".json" ? json_report(result) : network_csv(result));
    outputs_.write_report([&] { return json_report(result); });
    outputs_.write_page([&] { return html_page(result, file_names(layers_.inputs())); });
    for (const LayerResult& entry : result.layers) {
      if (!entry.values || !entry.values->overflow) continue;
      console_.warn(overflow_warning({{}, options_.dtype},
                                     fmt::format("an output of {}", quote(entry.layer.name))));
    }
    int status = outputs_.finish(summary(result));
    for (const auto& [check, difference] : result.checks()) {
      if (!difference) continue;
      console_.error(fmt::format("the {} check disagrees: {}", check, *difference));
      status = 1;
    }
    return status;
  }

 private:
  Console& console_;
  LayerFlags layers_;
  NetworkOptions options_;
  Outputs outputs_;
};

}  // namespace

void define_net(Command program, Console& console) {
  const auto job = std::make_shared<NetCommand>(console);
  Command command = program.add_command("net", "Time, traffic and energy of a network, by layer");
  job->add_to(command);
  command.examples(
      "  systolic-sim net resnet50 --preset tpu-v1\n"
      "  systolic-sim net layers.csv --array 64x64 --dataflow best --sram-kb 256 --dram-bandwidth "
      "32\n"
      "  systolic-sim net resnet18 --values --check eigen");
  command.on_run([job] { return job->run(); });
}

}  // namespace systolic::cli
