#include "workloads/network/layer_studies.hpp"

#include "base/real.hpp"
#include "chip/planner.hpp"
#include "sim/trace/dram_trace.hpp"

namespace systolic {
namespace {

constexpr std::size_t kMostSearches = 128;

MemoryModel model_of(const LayerResult& entry, const NetworkOptions& options) {
  return {chip_of(entry, options), entry.layer.work(options.dtype), entry.tiling};
}

void allow_interrupt(const NetworkOptions& options) {
  if (options.machine.progress) options.machine.progress(options.values ? 0 : 1);
}

}  // namespace

LayerKey key_of(const Layer& layer) {
  const auto [m, k, n] = layer.shape;
  if (!layer.convolution) return {m, k, n, layer.groups};
  const auto& [height, width, channels, batch] = *layer.convolution;
  return {m,
          k,
          n,
          layer.groups,
          channels,
          batch,
          height.input,
          height.filter,
          height.stride,
          height.pad_before,
          height.pad_after,
          height.dilation,
          width.input,
          width.filter,
          width.stride,
          width.pad_before,
          width.pad_after,
          width.dilation};
}

Chip chip_of(const LayerResult& entry, const NetworkOptions& options) {
  return settled_chip(options.machine, entry.schedule.mode().dataflow, entry.tiling);
}

std::optional<Index> network_ticks_under_best(const NetworkResult& result) {
  const TickCounts& all = result.total.counts.ticks;
  if (Chip(result.options.machine).policy() != Mapping::Policy::kPlain ||
      !if_worth_advice(all.total(), all.stall)) {
    return std::nullopt;
  }
  std::vector<const LayerResult*> layers;
  layers.reserve(result.layers.size());
  for (const LayerResult& entry : result.layers) layers.push_back(&entry);
  std::ranges::stable_sort(layers, std::greater{},
                           [](const LayerResult* entry) { return entry->counts.ticks.stall; });
  std::map<LayerKey, Index> savings;
  Index saving = 0;
  for (const LayerResult* entry : layers) {
    const LayerKey key = key_of(entry->layer);
    if (!savings.contains(key)) {
      if (savings.size() == kMostSearches) continue;
      allow_interrupt(result.options);
      const Index ticks = entry->counts.ticks.total() / entry->layer.groups;
      const auto tiled = ticks_when_tiled(chip_of(*entry, result.options),
                                          entry->layer.work(result.options.dtype), ticks - 1);
      savings[key] = (ticks - tiled.value_or(ticks)) * entry->layer.groups;
    }
    saving += savings[key];
  }
  return if_worth_advice(all.total(), saving);
}

void write_dram_trace(const NetworkResult& result, std::optional<OutputFile>& file) {
  const NetworkOptions& options = result.options;
  double bytes = 0;
  for (const LayerResult& entry : result.layers) {
    if (options.allow_large_trace) break;
    allow_interrupt(options);
    bytes += estimate_dram_trace_bytes(model_of(entry, options)) * real(entry.layer.groups);
  }
  check_dram_trace_size(bytes);
  DramTraceWriter writer(file.emplace(options.dram_trace.value()));
  Index first_tick = 0;
  Index first_address = 0;
  for (const LayerResult& entry : result.layers) {
    const MemoryModel model = model_of(entry, options);
    const Index size = model.program()->dram_address(MatrixRole::kC) + model.demand().sizes().c;
    for (Index group = 0; group < entry.layer.groups; ++group) {
      allow_interrupt(options);
      for_each_dram_access(model, model.schedule().total_ticks(), [&](DramAccess access) {
        access.tick += first_tick;
        access.address += first_address;
        writer.write(access);
      });
      first_tick += model.total_ticks();
      first_address += ceil_div(size, kBurstBytes) * kBurstBytes;
    }
  }
}

}  // namespace systolic
