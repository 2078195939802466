#pragma once

#include "sim/open/blueprint.hpp"

namespace systolic::open_detail {

/// What drives each input of an array, and where each output goes. Ports go by their numbers in
/// the blueprint. A call that throws has changed nothing.
class Wiring {
 public:
  struct Input {
    std::optional<Index> source = std::nullopt;  ///< The output that a link brings here.
    Index latency = 0;
    bool fed = false;
  };

  explicit Wiring(const Blueprint& blueprint);

  void connect(Index output_offset, Direction direction, Index input_offset, Index latency);
  void connect(PortAt from, PortAt to, Index latency);
  /// Throws an InputError unless a stream may drive the input.
  void check_can_feed(Index input) const;
  void feed(Index input) { inputs_[input].fed = true; }
  void collect(PortAt output);

  // These hold wherever the port is left with no link or stream.
  void leave_empty(Index input_offset);
  void collect(Index output_offset);
  void discard(Index output_offset);

  /// Throws an InputError that names the dangling ports, or else forbids further changes.
  void complete();

  const Input& input(Index number) const { return inputs_[number]; }
  /// Of the slowest link from an output; 0 if it has none.
  Index longest_latency(Index output) const { return outputs_[output].longest_latency; }
  bool is_collected(Index output) const;

 private:
  struct Output {
    Index longest_latency = 0;
    bool collected = false;
  };
  enum class LooseEnd { kDangles, kDiscarded, kCollected };

  void check_open() const;
  void check_link(Index output, Index input, Index latency) const;
  void add_link(Index output, Index input, Index latency);
  void settle(Index output_offset, LooseEnd end);
  bool input_dangles(Index input) const;
  bool output_dangles(Index output) const;

  const Blueprint& blueprint_;
  std::vector<Input> inputs_;
  std::vector<Output> outputs_;
  std::vector<bool> left_empty_;      // For each input of a PE.
  std::vector<LooseEnd> loose_ends_;  // For each output of a PE.
  bool complete_ = false;
};

}  // namespace systolic::open_detail
