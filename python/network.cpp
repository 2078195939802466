#include "python/bindings.hpp"
#include "python/call.hpp"
#include "python/layers.hpp"
#include "python/settings.hpp"
#include "report/json_report.hpp"
#include "report/network_summary.hpp"
#include "report/page/page.hpp"
#include "workloads/network/settings.hpp"

namespace systolic::python {
namespace {

nb::dict net(nb::handle list, const nb::dict& settings) {
  Remarks remarks;
  const Messages messages = remarks.messages();
  NetworkOptions options;
  apply_keywords("net", settings, network_settings(options, messages));
  options.machine.progress = interruptible();
  const std::vector<Layer> layers = to_layers(list);
  const NetworkResult result = without_gil([&] { return run_network(layers, options, messages); });
  for (const std::string& warning : overflow_warnings(result)) messages.warn(warning);
  for (const auto& [check, difference] : result.checks()) remarks.add_check(check, difference);

  nb::dict outcome = remarks.outcome();
  outcome["report"] = long_report(result);
  outcome["summary"] = to_str(summary(result));
  outcome["page"] = to_str(without_gil([&] { return html_page(result); }));
  return outcome;
}

}  // namespace

void define_network(nb::module_& module) { module.def("net", net); }

}  // namespace systolic::python
