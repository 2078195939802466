#pragma once

#include <string>

#include "base/output_file.hpp"
#include "sim/observer.hpp"
#include "streams/edge_streams.hpp"

namespace systolic {

/// JSON has no infinity or NaN, so those are strings.
void append_json_number(std::string& text, Word word, Encoding encoding);

/// One JSON line for each product: the tick, the PE, its inputs and its sum before and after.
class EventWriter final : public Observer {
 public:
  EventWriter(OutputFile& file, EdgeStreams streams) : file_(file), streams_(std::move(streams)) {}

  bool needs_each_stall_tick() const override { return false; }
  void on_tick(const Snapshot& before, const Snapshot& after) override;

 private:
  void write_event(const Snapshot& before, const Snapshot& after, Index row, Index col);
  Word sum_before(const Snapshot& before, Index row, Index col) const;
  void append_value(std::string_view key, Word word, Encoding encoding);

  OutputFile& file_;
  EdgeStreams streams_;
  std::string line_;
};

}  // namespace systolic
