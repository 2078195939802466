#include "sim/open/wiring.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"

namespace systolic::open_detail {
namespace {

constexpr Index kMaxLatency = Index{1} << 16;

/// For each port of a PE that dangles somewhere, the first place and how many others there are.
std::string list_dangling(const PortTable& ports, const std::function<bool(Index)>& dangles) {
  std::vector<std::string> names;
  for (Index kind = 0; kind < ports.per_pe(); ++kind) {
    Index count = 0;
    for (Index port = kind; port < ports.size(); port += ports.per_pe()) {
      if (dangles(port) && count++ == 0) names.push_back(ports.name_of(port));
    }
    if (count > 1) names.back() += fmt::format(" and {} more like it", count - 1);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

[[noreturn]] void fail_driven_twice(const std::string& input, const std::string& first,
                                    const std::string& second) {
  throw InputError(fmt::format(
      "{} would be driven twice, by {} and by {}; keep one, or give the PE another input", input,
      first, second));
}

}  // namespace

Wiring::Wiring(const Blueprint& blueprint)
    : blueprint_(blueprint),
      inputs_(blueprint.inputs.size()),
      outputs_(blueprint.outputs.size()),
      left_empty_(blueprint.inputs.per_pe()),
      loose_ends_(blueprint.outputs.per_pe()) {}

void Wiring::connect(Index output_offset, Direction direction, Index input_offset, Index latency) {
  check_open();
  std::map<Index, Index> sources;
  for (const Position from : blueprint_.space) {
    const auto to = blueprint_.space.neighbour(from, direction);
    if (!to) continue;
    const Index output = blueprint_.outputs.number_of({output_offset, from});
    const Index input = blueprint_.inputs.number_of({input_offset, *to});
    check_link(output, input, latency);
    if (const auto [other, is_new] = sources.try_emplace(input, output); !is_new) {
      fail_driven_twice(blueprint_.inputs.name_of(input), blueprint_.outputs.name_of(other->second),
                        blueprint_.outputs.name_of(output));
    }
  }
  for (const auto& [input, output] : sources) add_link(output, input, latency);
}

void Wiring::connect(PortAt from, PortAt to, Index latency) {
  check_open();
  const Index output = blueprint_.outputs.number_of(from);
  const Index input = blueprint_.inputs.number_of(to);
  check_link(output, input, latency);
  add_link(output, input, latency);
}

void Wiring::check_link(Index output, Index input, Index latency) const {
  const PortTable& outputs = blueprint_.outputs;
  if (latency < 1 || latency > kMaxLatency) {
    throw InputError(
        fmt::format("the link from {} cannot take {} ticks; give it a latency from 1 to {}",
                    outputs.name_of(output), latency, kMaxLatency));
  }
  const Input& driven = inputs_[input];
  if (!driven.source && !driven.fed) return;
  fail_driven_twice(blueprint_.inputs.name_of(input),
                    driven.source ? outputs.name_of(*driven.source) : "a stream",
                    outputs.name_of(output));
}

void Wiring::add_link(Index output, Index input, Index latency) {
  inputs_[input] = {output, latency};
  outputs_[output].longest_latency = std::max(longest_latency(output), latency);
}

void Wiring::check_can_feed(Index input) const {
  if (const auto source = inputs_[input].source) {
    fail_driven_twice(blueprint_.inputs.name_of(input), blueprint_.outputs.name_of(*source),
                      "a stream");
  }
}

void Wiring::collect(PortAt output) {
  check_open();
  outputs_[blueprint_.outputs.number_of(output)].collected = true;
}

void Wiring::leave_empty(Index input_offset) {
  check_open();
  left_empty_[blueprint_.inputs.kind_of(input_offset)] = true;
}

void Wiring::collect(Index output_offset) { settle(output_offset, LooseEnd::kCollected); }
void Wiring::discard(Index output_offset) { settle(output_offset, LooseEnd::kDiscarded); }

void Wiring::settle(Index output_offset, LooseEnd end) {
  check_open();
  const Index kind = blueprint_.outputs.kind_of(output_offset);
  if (loose_ends_[kind] != LooseEnd::kDangles && loose_ends_[kind] != end) {
    throw InputError(fmt::format(
        "{} cannot be both collected and discarded; discard it, and collect it by position",
        blueprint_.outputs.members()[kind].name));
  }
  loose_ends_[kind] = end;
}

bool Wiring::is_collected(Index output) const {
  return outputs_[output].collected ||
         (longest_latency(output) == 0 &&
          loose_ends_[output % std::ssize(loose_ends_)] == LooseEnd::kCollected);
}

bool Wiring::input_dangles(Index input) const {
  return !inputs_[input].source && !inputs_[input].fed &&
         !left_empty_[input % std::ssize(left_empty_)];
}

bool Wiring::output_dangles(Index output) const {
  return longest_latency(output) == 0 && !outputs_[output].collected &&
         loose_ends_[output % std::ssize(loose_ends_)] == LooseEnd::kDangles;
}

void Wiring::complete() {
  const std::string inputs =
      list_dangling(blueprint_.inputs, [this](Index port) { return input_dangles(port); });
  const std::string outputs =
      list_dangling(blueprint_.outputs, [this](Index port) { return output_dangles(port); });
  std::vector<std::string> faults;
  if (!inputs.empty())
    faults.push_back(fmt::format("nothing drives {}; use connect, feed or leave_empty", inputs));
  if (!outputs.empty())
    faults.push_back(fmt::format("nothing takes {}; use connect, collect or discard", outputs));
  if (!faults.empty()) throw InputError(fmt::format("{}", fmt::join(faults, "; and ")));
  complete_ = true;
}

void Wiring::check_open() const {
  if (complete_) throw InputError("the array has started; do all wiring before its first tick");
}

}  // namespace systolic::open_detail
