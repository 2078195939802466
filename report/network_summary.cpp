#include "report/network_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/setting_names.hpp"
#include "report/summary.hpp"
#include "report/summary_lines.hpp"
#include "report/wording.hpp"

namespace systolic {
namespace {

constexpr std::size_t kLayersNamed = 3;

constexpr std::array<std::string_view, kBottleneckNames.names.size()> kCauses{
    "is MACs at full rate",        "is spent waiting for DRAM", "goes to PEs that get no data",
    "fills and empties the array", "loads the held operands",   "shifts results out"};

/// Only what this machine has not already done.
std::vector<std::string> remedies(Bottleneck cause, const NetworkOptions& options) {
  const Machine& machine = options.machine;
  const bool is_memory = cause == Bottleneck::kMemory;
  const bool is_shape = cause == Bottleneck::kMapping || cause == Bottleneck::kSkew;
  const bool is_load = cause == Bottleneck::kLoad;
  std::vector<std::string> all;
  for (const auto& [applies, remedy] :
       {std::pair{is_memory && machine.memory.dram_bandwidth, "more bandwidth"},
        {is_memory && machine.memory.dram, "a faster DRAM"},
        {is_memory && machine.memory.sram_banks, "more banks"},
        {is_memory && machine.memory.sram_bytes, "larger scratchpads"},
        {is_memory && machine.memory.dram_latency > 0, "less latency"},
        {!is_memory && cause != Bottleneck::kMapping && !machine.hardware.overlap, "‹overlap›"},
        {(is_shape || is_load) && !options.best_dataflow, "‹dataflow=best›"},
        {is_shape, "a smaller array or another shape"},
        {is_load, "a larger batch"},
        {cause == Bottleneck::kDrain, "‹readout=parallel›"}}) {
    if (applies) all.push_back(spelled(remedy));
  }
  return all;
}

double share_of_ticks(double ticks, const Cost& whole) {
  return ticks / static_cast<double>(whole.counts.ticks.total());
}

std::string array_text(const NetworkResult& result) {
  const Machine& machine = result.options.machine;
  const ArraySize array = machine.hardware.array.value();
  std::string text = describe(result.layers.front().schedule);
  if (result.options.best_dataflow) {
    std::map<Dataflow, Index> layers;
    for (const LayerResult& entry : result.layers) ++layers[entry.schedule.mode().dataflow];
    text = fmt::format("{}x{}", array.rows, array.cols);
    for (const auto& [dataflow, count] : layers) {
      text += fmt::format(", {} for {}", kDataflowNames[dataflow], counted(count, "layer"));
    }
    if (machine.hardware.overlap) text += ", overlapped";
  }
  const Roofline roofline = roofline_of(machine);
  if (roofline.peak_tops) text += fmt::format("; peak {:.3g} TOPS", *roofline.peak_tops);
  if (roofline.ridge) text += fmt::format("; ridge at {:.4g} MACs a DRAM byte", *roofline.ridge);
  return text;
}

std::string slowest_layers(const NetworkResult& result) {
  std::vector<const LayerResult*> layers;
  layers.reserve(result.layers.size());
  for (const LayerResult& entry : result.layers) layers.push_back(&entry);
  std::ranges::stable_sort(layers, std::greater{},
                           [](const LayerResult* entry) { return entry->counts.ticks.total(); });
  layers.resize(std::min(layers.size(), kLayersNamed));
  std::vector<std::string> names;
  names.reserve(layers.size());
  for (const LayerResult* entry : layers) {
    const auto ticks = static_cast<double>(entry->counts.ticks.total());
    names.push_back(fmt::format(
        "{} {} ({})", quote(entry->layer.name), percent(share_of_ticks(ticks, result.total)),
        kBottleneckNames[entry->bottleneck(result.options.machine.memory)]));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string values_lines(const NetworkResult& result) {
  double seconds = 0;
  Index unchecked = 0;
  for (const LayerResult& entry : result.layers) {
    seconds += entry.values.value().seconds;
    if (entry.values.value().checks.empty()) ++unchecked;
  }
  std::vector<std::string> verdicts;
  std::string legend;
  for (const auto& [check, difference] : result.checks()) {
    verdicts.push_back(fmt::format("{} {}", check, difference ? "DISAGREES" : "agrees"));
    const std::string compared =
        check == "direct_convolution"
            ? "outputs, bit for bit, against a convolution that is not unrolled"
            : what_is_compared(kCheckNames.parse(check), result.options.machine.engine);
    legend += summary_line("", fmt::format("{} compares each layer's {}", check, compared));
  }
  std::string checks = verdicts.empty() ? "none" : fmt::format("{}", fmt::join(verdicts, ", "));
  if (unchecked > 0 && !result.options.machine.checks) {
    checks += fmt::format("; {} above 10^8 products went unchecked, and {} takes all",
                          counted(unchecked, "layer"), spelled("‹check=eigen›"));
  }
  return summary_line("engine",
                      fmt::format("{}, in {}", kEngineNames[result.options.machine.engine],
                                  format_seconds(seconds))) +
         summary_line("checks", checks) + legend;
}

std::string design_line(std::string_view label, const DesignResult& entry) {
  const auto& [number, array, dataflow, memory] = entry.design;
  return summary_line(label, fmt::format("design {}: {}, {}; {}x{} {}, {}", number,
                                         counted(entry.cost.counts.ticks.total(), "tick"),
                                         format_energy(entry.cost.energy.total()), array.rows,
                                         array.cols, dataflow_or_best(dataflow),
                                         memory.is_ideal() ? "ideal memory" : describe(memory)));
}

}  // namespace

std::vector<std::string> overflow_warnings(const NetworkResult& result) {
  std::vector<std::string> warnings;
  for (const LayerResult& entry : result.layers) {
    if (!entry.values || !entry.values->overflow) continue;
    warnings.push_back(overflow_warning({OperatorPair{}, result.options.dtype},
                                        "an output of " + quote(entry.layer.name)));
  }
  return warnings;
}

std::string describe_bottleneck(const NetworkCost& cost, const NetworkOptions& options) {
  const auto share = [&](Bottleneck cause) {
    return fmt::format("{} of the time {}", percent(share_of_ticks(cost.ticks_due_to(cause), cost)),
                       kCauses.at(static_cast<std::size_t>(cause)));
  };
  const Bottleneck cause = cost.bottleneck(options.machine.memory);
  const Bottleneck loss = cause == Bottleneck::kCompute ? cost.largest_loss() : cause;
  return fmt::format("the bottleneck is {}: {}{}; try {}", kBottleneckNames[cause], share(cause),
                     cause == loss ? "" : ", but " + share(loss),
                     fmt::join(remedies(loss, options), ", or "));
}

std::string summary(const NetworkResult& result) {
  const NetworkOptions& options = result.options;
  return summary_line("network",
                      fmt::format("{} in {}", counted(std::ssize(result.layers), "layer"),
                                  kDTypeNames[options.dtype])) +
         summary_line("array", array_text(result)) +
         memory_lines(options.machine.memory, result.total.stall_free_bandwidth) +
         mapping_lines(describe_mappings({}, options.machine), result.total.counts.ticks.total(),
                       result.total.dram, result.headroom()) +
         summary_line("time",
                      where_time_went(result.total.counts.ticks, options.machine.clock_mhz)) +
         (options.machine.engine == EngineKind::kSystemc ? ""
                                                         : estimate_line(options.machine.memory)) +
         cost_lines(result.total, options.values && options.machine.engine != EngineKind::kOpencl) +
         summary_line("slowest", slowest_layers(result)) +
         summary_line("limit", describe_bottleneck(result.total, options)) +
         (options.values ? values_lines(result) : "");
}

std::string summary(const SweepResult& result) {
  const auto& designs = result.designs;
  const Shard shard = result.options.shard;
  std::string text = summary_line(
      "sweep", fmt::format("{} in {}; {} on the Pareto front of ticks, energy and PEs{}",
                           counted(std::ssize(designs), "design"), format_seconds(result.seconds),
                           std::ranges::count(designs, true, &DesignResult::pareto),
                           shard.count > 1 ? ", among this shard's alone" : ""));
  if (designs.empty()) return text;
  const auto ticks_first = [](const DesignResult& entry) {
    return std::pair(entry.cost.counts.ticks.total(), entry.cost.energy.total());
  };
  const auto energy_first = [](const DesignResult& entry) {
    return std::pair(entry.cost.energy.total(), entry.cost.counts.ticks.total());
  };
  const DesignResult& fastest = *std::ranges::min_element(designs, {}, ticks_first);
  return text + design_line("fastest", fastest) +
         advice_line(fastest.cost.counts.ticks.total(), result.ticks_under_best) +
         design_line("leanest", *std::ranges::min_element(designs, {}, energy_first)) +
         estimate_line(fastest.design.memory);
}

}  // namespace systolic
