#include "workloads/network/network.hpp"

#include <fmt/format.h>

#include "base/checked.hpp"
#include "chip/memory_model.hpp"
#include "chip/planner.hpp"
#include "chip/traffic_bound.hpp"
#include "workloads/network/layer_studies.hpp"
#include "workloads/network/layer_values.hpp"

namespace systolic {
namespace {

/// Networks repeat their layers, so each shape is worked out once.
class LayerPredictor {
 public:
  LayerPredictor(const NetworkOptions& options, bool finds_bandwidth)
      : options_(options), chip_(options.machine), finds_bandwidth_(finds_bandwidth) {
    chip_.hardware.array = chip_.hardware.array.value_or(kDefaultNetworkArray);
    if (!options.best_dataflow) chip_.hardware.validate();
    chip_.memory.validate();
  }

  struct Prediction {
    NetworkCost cost;
    Schedule schedule;
    std::optional<Tiling> tiling;
  };

  const Prediction& predict(const Layer& layer) {
    const LayerKey key = key_of(layer);
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    const ArrayRun run = plan_run(chip_, layer.work(options_.dtype), options_.best_dataflow);
    const Index folds = checked_product(run.schedule.folds(), layer.groups);
    const NetworkCost cost{run.repeated(layer.groups),
                           folds,
                           checked_product(folds, run.schedule.stream_length()),
                           run.schedule.array().pes(),
                           finds_bandwidth_ ? run.memory->stall_free_bandwidth() : std::nullopt,
                           checked_product(traffic_lower_bound(*run.memory), layer.groups)};
    if (known_.size() == kMostKnown) known_.clear();
    return known_.emplace(key, Prediction{cost, run.schedule, run.memory->tiling()}).first->second;
  }

 private:
  static constexpr std::size_t kMostKnown = 4096;

  const NetworkOptions& options_;
  Chip chip_;
  bool finds_bandwidth_;
  std::map<LayerKey, Prediction> known_;
};

void add_layer(NetworkCost& total, const NetworkCost& layer) {
  auto& bandwidth = total.stall_free_bandwidth;
  if (total.folds == 0 || !layer.stall_free_bandwidth) bandwidth = layer.stall_free_bandwidth;
  if (bandwidth) bandwidth = std::max(bandwidth, layer.stall_free_bandwidth);
  total += layer;
  total.folds += layer.folds;
  total.streaming_ticks += layer.streaming_ticks;
  total.pes = layer.pes;
  total.traffic_lower_bound += layer.traffic_lower_bound;
}

template <class Action>
void naming_layer(const Layer& layer, const Action& action) {
  const auto named = [&](const Error& error) {
    return fmt::format("layer {}: {}", quote(layer.name), error.what());
  };
  try {
    action();
  } catch (const ScratchpadTooSmall& error) {
    throw ScratchpadTooSmall(named(error));
  } catch (const InputError& error) {
    throw InputError(named(error));
  }
}

/// Visits each layer in turn, and tells of the progress now and then.
template <class Visit>
void predict_layers(const std::vector<Layer>& layers, const NetworkOptions& options,
                    bool finds_bandwidth, const Visit& visit) {
  if (layers.empty()) throw InputError("the network has no layer");
  LayerPredictor predictor(options, finds_bandwidth);
  const Progress& progress = options.machine.progress;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const Layer& layer = layers[index];
    naming_layer(layer, [&] { visit(layer, predictor.predict(layer)); });
    // With values, nearly all the work is yet to come.
    const double share = static_cast<double>(index + 1) / static_cast<double>(layers.size());
    if (progress) progress(options.values ? 0 : share);
  }
}

void run_values(NetworkResult& result, const Messages& messages) {
  NetworkOptions& options = result.options;
  // Chosen once, or a layer of many small groups would crawl on SystemC.
  options.machine.engine =
      resolve_engine(options.machine.engine, options.machine.hardware.array.value(),
                     result.total.counts.ticks.total());
  for (const LayerResult& entry : result.layers) {
    naming_layer(entry.layer, [&] {
      check_tensors_fit(entry.layer, options.dtype);
      check_engines_take(options.machine, entry.schedule.array(), {OperatorPair{}, options.dtype});
    });
  }
  const Messages once = without_repeats(messages);
  const auto all_macs = static_cast<double>(result.total.counts.macs.total);
  result.total = {};
  for (std::size_t index = 0; index < result.layers.size(); ++index) {
    LayerResult& entry = result.layers[index];
    NetworkOptions layer_options = options;
    if (options.machine.progress) {
      layer_options.machine.progress = [&, macs = entry.layer.macs()](double share) {
        options.machine.progress((static_cast<double>(result.total.counts.macs.total) +
                                  share * static_cast<double>(macs)) /
                                 all_macs);
      };
    }
    naming_layer(entry.layer,
                 [&] { run_layer_values(entry, static_cast<Index>(index), layer_options, once); });
    add_layer(result.total, entry);
  }
}

}  // namespace

double NetworkCost::ticks_due_to(Bottleneck cause) const {
  const double busy = static_cast<double>(counts.macs.total) / static_cast<double>(pes);
  // clang-format off
  switch (cause) {
    case Bottleneck::kCompute: return busy;
    case Bottleneck::kMapping: return std::max(static_cast<double>(streaming_ticks) - busy, 0.0);
    case Bottleneck::kSkew: return static_cast<double>(counts.ticks.compute - streaming_ticks);
    case Bottleneck::kLoad: return static_cast<double>(counts.ticks.load);
    case Bottleneck::kDrain: return static_cast<double>(counts.ticks.drain);
    case Bottleneck::kMemory: break;
  }
  // clang-format on
  return static_cast<double>(counts.ticks.stall);
}

Bottleneck NetworkCost::bottleneck(const MemorySystem& memory) const {
  const auto array_ticks = static_cast<double>(counts.ticks.total() - counts.ticks.stall);
  if (memory.dram_bandwidth &&
      static_cast<double>(dram.total()) / *memory.dram_bandwidth > array_ticks) {
    return Bottleneck::kMemory;
  }
  const Bottleneck loss = largest_loss();
  return ticks_due_to(loss) > ticks_due_to(Bottleneck::kCompute) ? loss : Bottleneck::kCompute;
}

Bottleneck NetworkCost::largest_loss() const {
  auto largest = Bottleneck::kMemory;
  for (auto index = static_cast<std::size_t>(largest); index < kBottleneckNames.names.size();
       ++index) {
    const auto cause = static_cast<Bottleneck>(index);
    if (ticks_due_to(cause) > ticks_due_to(largest)) largest = cause;
  }
  return largest;
}

std::map<std::string, std::optional<std::string>> NetworkResult::checks() const {
  std::map<std::string, std::optional<std::string>> all;
  for (const LayerResult& entry : layers) {
    if (!entry.values) continue;
    const auto note = [&](std::string_view check, const std::optional<std::string>& difference) {
      auto& first = all[std::string(check)];
      if (difference && !first)
        first = fmt::format("layer {}: {}", quote(entry.layer.name), *difference);
    };
    for (const auto& [check, difference] : entry.values->checks)
      note(kCheckNames[check], difference);
    if (entry.values->convolved_directly)
      note("direct_convolution", entry.values->direct_difference);
  }
  return all;
}

NetworkResult run_network(const std::vector<Layer>& layers, const NetworkOptions& options,
                          const Messages& messages) {
  NetworkResult result{options};
  Hardware& hardware = result.options.machine.hardware;
  hardware.array = hardware.array.value_or(kDefaultNetworkArray);
  result.layers.reserve(layers.size());
  predict_layers(
      layers, options, /*finds_bandwidth=*/true, [&](const Layer& layer, const auto& own) {
        result.layers.push_back({own.cost, layer, own.schedule, std::nullopt, own.tiling});
        add_layer(result.total, own.cost);
      });
  result.ticks_under_best = network_ticks_under_best(result);
  std::optional<OutputFile> trace;
  if (options.dram_trace) write_dram_trace(result, trace);
  if (options.values) {
    run_values(result, messages);
  } else if (options.machine.energy.zero_operand_share < 1) {
    messages.note("zero operands are counted only with ‹values›, so every MAC is priced in full");
  }
  if (trace) trace->commit();
  result.options.machine.progress = nullptr;
  return result;
}

NetworkCost predict_network(const std::vector<Layer>& layers, const NetworkOptions& options) {
  NetworkCost total;
  predict_layers(layers, options, /*finds_bandwidth=*/false,
                 [&](const Layer&, const auto& own) { add_layer(total, own.cost); });
  return total;
}

}  // namespace systolic
