#pragma once

#include <vector>

#include "chip/cost.hpp"
#include "workloads/network/layer.hpp"
#include "workloads/product/product.hpp"

namespace systolic {

/// The array for a network if the hardware names none.
inline constexpr ArraySize kDefaultNetworkArray{32, 32};

struct NetworkOptions {
  Machine machine = {};
  DType dtype = DType::kInt8;
  /// Each layer gets the dataflow that does best by the mapping's objective: see `plan_run`.
  bool best_dataflow = false;
  /// Really run each layer on seeded tensors, on the machine's engine and with its checks.
  bool values = false;
  std::uint64_t seed = 0;
  /// A CSV of the DRAM accesses, as the quick calculation times them.
  std::optional<std::filesystem::path> dram_trace = std::nullopt;
  bool allow_large_trace = false;
};

/// Where most of the array's time goes.
enum class Bottleneck : std::uint8_t { kCompute, kMemory, kMapping, kSkew, kLoad, kDrain };
inline constexpr EnumNames<Bottleneck, 6> kBottleneckNames{
    "bottleneck", {"compute", "memory", "mapping", "skew", "load", "drain"}};

/// The cost of a layer or of a network.
struct NetworkCost : Cost {
  Index folds = 0;
  /// The compute ticks on which a fold's operands enter; the rest fill and empty the array.
  Index streaming_ticks = 0;
  Index pes = 1;
  /// See `MemoryModel::stall_free_bandwidth`.
  std::optional<Index> stall_free_bandwidth = std::nullopt;
  /// The DRAM bytes that no mapping can do without, layer by layer.
  Index traffic_lower_bound = 0;

  /// The ticks that go to each cause; they add up to the total. Under `kCompute` are those that
  /// the MACs would take with every PE busy, and under `kMapping` the share of PEs without data.
  double ticks_due_to(Bottleneck cause) const;
  /// Memory if the channel needs longer than the array, and otherwise the largest cause.
  Bottleneck bottleneck(const MemorySystem& memory) const;
  /// The largest cause besides `kCompute`.
  Bottleneck largest_loss() const;
};

/// What came of really running a layer.
struct LayerValues {
  /// FNV-1a over the outputs' bits, a value at a time. It depends on the seed and the layer's
  /// place in the list, and not on the hardware.
  std::uint64_t checksum = 0;
  CheckResults checks = {};
  /// Whether a direct convolution was compared, and its first difference.
  bool convolved_directly = false;
  std::optional<std::string> direct_difference = std::nullopt;
  bool overflow = false;
  double seconds = 0;
};

struct LayerResult : NetworkCost {
  Layer layer;
  Schedule schedule;  ///< Of one group's product.
  std::optional<LayerValues> values = std::nullopt;
  std::optional<Tiling> tiling = std::nullopt;  ///< Empty under `plain`.
};

struct NetworkResult {
  NetworkOptions options;  ///< With the array that was used, and the engine if values were run.
  std::vector<LayerResult> layers = {};
  NetworkCost total = {};
  /// As in `Headroom`.
  std::optional<Index> ticks_under_best = std::nullopt;

  Headroom headroom() const {
    return {total.stall_free_bandwidth, total.traffic_lower_bound, ticks_under_best};
  }
  /// For each check that ran, by name, the first difference that it found, if any.
  std::map<std::string, std::optional<std::string>> checks() const;
};

/// Layers, and the groups of a layer, run one after another, each from DRAM to DRAM.
///
///     const NetworkResult result = run_network(load_network("resnet50"), {});
NetworkResult run_network(const std::vector<Layer>& layers, const NetworkOptions& options,
                          const Messages& messages = {});

/// `run_network(...).total` without values or the stall-free bandwidth, which makes it quick.
NetworkCost predict_network(const std::vector<Layer>& layers, const NetworkOptions& options);

}  // namespace systolic
