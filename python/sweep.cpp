#include "python/bindings.hpp"
#include "python/call.hpp"
#include "python/layers.hpp"
#include "python/settings.hpp"
#include "python/sweep_data.hpp"
#include "report/json_report.hpp"
#include "report/network_summary.hpp"
#include "report/page/page.hpp"
#include "workloads/sweep/settings.hpp"

namespace systolic::python {
namespace {

/// The two ends of a sweep. In between, Python has the designs evaluated wherever it likes.
class Sweep {
 public:
  explicit Sweep(const nb::dict& texts) {
    apply_keywords("sweep", texts, sweep_settings(options_, remarks_.messages()));
    designs_ = list_designs(options_);
  }

  int threads() const { return options_.network.machine.run_options().thread_count(); }
  nb::dict common() const { return to_data(options_.network); }

  nb::list designs() const {
    nb::list list;
    for (const Design& design : designs_) {
      take_breath(list.size());
      list.append(to_data(design));
    }
    return list;
  }

  /// `costs` has an entry for each design, as `evaluate` gives them.
  nb::dict collect(nb::handle list, const nb::list& costs, double seconds) {
    const std::vector<Layer> layers = to_layers(list);
    std::vector<DesignResult> designs(designs_.size());
    for (std::size_t index = 0; index < designs.size(); ++index) {
      take_breath(index);
      designs[index].design = designs_[index];
      if (!costs[index].is_none()) read_data(costs[index], designs[index].cost);
    }
    SweepResult result = without_gil(
        [&] { return collect_sweep(layers, options_, std::move(designs), remarks_.messages()); });
    result.seconds = seconds;

    nb::dict outcome = remarks_.outcome();
    outcome["report"] = long_report(result);
    outcome["summary"] = to_str(summary(result));
    outcome["page"] = to_str(without_gil([&] { return html_page(result); }));
    return outcome;
  }

 private:
  SweepOptions options_;
  std::vector<Design> designs_;
  Remarks remarks_;
};

/// The cost of each design, or None for one that cannot be built.
nb::list evaluate(nb::handle list, const nb::dict& common, const nb::list& designs) {
  const std::vector<Layer> layers = to_layers(list);
  NetworkOptions options;
  read_data(common, options);
  options.machine.progress = interruptible();
  nb::list costs;
  for (const nb::handle data : designs) {
    Design design;
    read_data(data, design);
    try {
      costs.append(
          to_data(without_gil([&] { return evaluate_design(layers, design, options); }).cost));
    } catch (const ScratchpadTooSmall&) {
      costs.append(nb::none());
    }
  }
  return costs;
}

}  // namespace

void define_sweep(nb::module_& module) {
  nb::class_<Sweep>(module, "Sweep")
      .def(nb::init<const nb::dict&>())
      .def("threads", &Sweep::threads)
      .def("common", &Sweep::common)
      .def("designs", &Sweep::designs)
      .def("collect", &Sweep::collect);
  module.def("evaluate", evaluate);
}

}  // namespace systolic::python
