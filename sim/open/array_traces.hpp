#pragma once

#include <filesystem>
#include <memory>

#include "base/output_file.hpp"
#include "sim/open/blueprint.hpp"

namespace systolic::open_detail {

/// Every member of every PE at one tick, PE by PE.
struct Frame {
  Index tick = 0;
  std::vector<Cell> cells;

  Frame(const Blueprint& blueprint, const PeStore& pes, Index at_tick);
};

/// The PEs on which a port held a value, or named state changed, between two frames.
std::vector<Index> active_pes(const Blueprint& blueprint, const Frame& before, const Frame& after);

/// A trace file of an array.
class ArrayTrace {
 public:
  explicit ArrayTrace(const std::filesystem::path& path) : file_(path) {}
  virtual ~ArrayTrace() = default;

  /// The state from which the next tick starts, or in which the trace ends.
  virtual void on_state(const Frame& /*state*/) {}
  virtual void on_tick(const Frame& after, std::span<const Index> active) = 0;

  OutputFile& file() { return file_; }

 private:
  OutputFile file_;
};

std::unique_ptr<ArrayTrace> make_vcd_trace(const std::filesystem::path& path,
                                           const Blueprint& blueprint);
std::unique_ptr<ArrayTrace> make_event_trace(const std::filesystem::path& path,
                                             const Blueprint& blueprint);

}  // namespace systolic::open_detail
