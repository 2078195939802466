#include <fmt/format.h>

#include "base/error.hpp"
#include "python/bindings.hpp"
#include "python/call.hpp"
#include "python/layers.hpp"
#include "python/settings.hpp"
#include "report/json_report.hpp"
#include "report/network_summary.hpp"
#include "report/page/page.hpp"
#include "report/summary.hpp"

namespace systolic::python {
namespace {

NetworkOptions read_network_options(Settings settings, const Messages& messages) {
  NetworkOptions options;
  Machine& machine = options.machine;
  const auto choose_dataflow = [&](const std::string& text) {
    const auto dataflow = parse_dataflow_or_best(text);
    options.best_dataflow = !dataflow;
    if (dataflow) machine.hardware.dataflow = *dataflow;
  };
  settings.choice("dtype", kDTypeNames, options.dtype);
  settings.flag("values", options.values);
  settings.count("seed", options.seed);
  read_hardware_settings(settings, machine, messages, {{"dataflow", choose_dataflow}});
  read_engine_settings(settings, machine);
  settings.finish("net");
  const bool wants_checks = machine.checks && !machine.checks->empty();
  if (!options.values && (wants_checks || machine.engine != EngineKind::kAuto)) {
    throw InputError("--engine and --check are for a run with values; add --values");
  }
  return options;
}

nb::dict net(nb::handle list, const nb::dict& settings) {
  Remarks remarks;
  const Messages messages = remarks.messages();
  const NetworkOptions options = read_network_options(Settings(settings), messages);
  const std::vector<Layer> layers = to_layers(list);
  const NetworkResult result = without_gil([&] { return run_network(layers, options, messages); });
  for (const LayerResult& entry : result.layers) {
    if (!entry.values || !entry.values->overflow) continue;
    messages.warn(overflow_warning({OperatorPair{}, options.dtype},
                                   fmt::format("an output of {}", quote(entry.layer.name))));
  }
  for (const auto& [check, difference] : result.checks()) remarks.add_check(check, difference);

  nb::dict outcome = remarks.outcome();
  outcome["report"] = to_str(json_report(result));
  outcome["summary"] = to_str(summary(result));
  outcome["page"] = to_str(without_gil([&] { return html_page(result); }));
  return outcome;
}

}  // namespace

void define_network(nb::module_& module) { module.def("net", net); }

}  // namespace systolic::python
