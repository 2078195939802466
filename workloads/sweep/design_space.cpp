#include "workloads/sweep/design_space.hpp"

#include <fmt/format.h>

#include "base/cells.hpp"
#include "base/error.hpp"
#include "chip/config/settings.hpp"
#include "matrix/number_parse.hpp"
#include "workloads/network/network.hpp"

namespace systolic {
namespace {

enum class Axis : std::uint8_t { kArray, kPes, kDataflow, kSram, kBandwidth, kLatency };
constexpr EnumNames<Axis, 6> kAxisNames{
    "setting", {"array", "pes", "dataflow", "sram-kb", "dram-bandwidth", "dram-latency"}};

template <class Value>
void add_once(std::vector<Value>& values, const std::type_identity_t<Value>& value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

void add_shapes(std::vector<ArraySize>& arrays, std::string_view text) {
  const auto pes = parse_count(text);
  if (!pes || *pes < 1 || *pes > kMaxArraySide) {
    throw InputError(
        fmt::format("{} is not a number of PEs from 1 to {}", quote(text), kMaxArraySide));
  }
  std::vector<Index> sides;
  for (Index side = 1; side * side <= *pes; ++side) {
    if (*pes % side == 0) sides.insert(sides.end(), {side, *pes / side});
  }
  std::ranges::sort(sides);
  for (const Index rows : sides) add_once(arrays, {rows, *pes / rows});
}

template <class Value>
Index choices_in(const std::vector<Value>& values) {
  return std::max<Index>(std::ssize(values), 1);
}

/// Takes the next digit of a design's number, in the base of this list.
template <class Value, class Target>
void pick(const std::vector<Value>& values, Index& digits, Target& target) {
  if (values.empty()) return;
  target = values[digits % std::ssize(values)];
  digits /= std::ssize(values);
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  std::vector<Cell> parts;
  split_cells(text, '/', parts);
  const auto index = parse_count(parts.front().text);
  const auto count = parse_count(parts.back().text);
  if (parts.size() == 2 && index && count && *count >= 1 && *index <= *count)
    return {*index, *count};
  throw InputError(fmt::format(
      "{} is not a shard; write I/N, with I from 0 to N-1 or from 1 to N, as in 2/8", quote(text)));
}

std::span<const std::string_view> DesignSpace::setting_names() { return kAxisNames.names; }

void DesignSpace::add(std::string_view setting, std::string_view list,
                      std::optional<double> clock_mhz) {
  const Axis axis = kAxisNames.parse(setting);
  std::vector<Cell> cells;
  split_cells(list, ',', cells);
  for (const auto& [text, quoted] : cells) {
    // clang-format off
    switch (axis) {
      case Axis::kArray: add_once(arrays, ArraySize::parse(text)); break;
      case Axis::kPes: add_shapes(arrays, text); break;
      case Axis::kDataflow: add_once(dataflows, parse_dataflow_or_best(text)); break;
      case Axis::kSram: add_once(sram_bytes, parse_scratchpads(text)); break;
      case Axis::kBandwidth: add_once(dram_bandwidths, parse_bandwidth(text, clock_mhz)); break;
      case Axis::kLatency: add_once(dram_latencies, parse_latency(text)); break;
    }
    // clang-format on
  }
}

std::vector<Design> DesignSpace::designs(const Machine& machine, Shard shard) const {
  if (shard.count < 1 || shard.index < 0 || shard.index > shard.count) {
    throw InputError(fmt::format("there is no shard {}/{}", shard.index, shard.count));
  }
  const std::vector<std::optional<Dataflow>> all_dataflows{
      Dataflow::kOutputStationary, Dataflow::kWeightStationary, Dataflow::kInputStationary};
  const auto& flows = dataflows.empty() ? all_dataflows : dataflows;
  double count = 1;
  for (const Index choices : {choices_in(arrays), choices_in(flows), choices_in(sram_bytes),
                              choices_in(dram_bandwidths), choices_in(dram_latencies)}) {
    count *= static_cast<double>(choices);
  }
  if (count > kMaxDesigns) {
    throw InputError(
        fmt::format("the sweep has {:.0f} designs, above the limit of {}; shorten its lists", count,
                    kMaxDesigns));
  }

  std::vector<Design> listed;
  const Index step = std::min(shard.count, kMaxDesigns);
  for (Index number = shard.index % shard.count; number < static_cast<Index>(count);
       number += step) {
    Design design{
        number, machine.hardware.array.value_or(kDefaultNetworkArray), {}, machine.memory};
    Index digits = number;
    pick(dram_latencies, digits, design.memory.dram_latency);
    pick(dram_bandwidths, digits, design.memory.dram_bandwidth);
    pick(sram_bytes, digits, design.memory.sram_bytes);
    pick(flows, digits, design.dataflow);
    pick(arrays, digits, design.array);
    listed.push_back(design);
  }
  return listed;
}

std::optional<Dataflow> parse_dataflow_or_best(std::string_view text) {
  if (kDataflowChoices.at(find_name("dataflow", text, kDataflowChoices)) == "best")
    return std::nullopt;
  return kDataflowNames.parse(text);
}

std::string_view dataflow_or_best(std::optional<Dataflow> dataflow) {
  return dataflow ? kDataflowNames[*dataflow] : "best";
}

}  // namespace systolic
