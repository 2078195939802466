#pragma once

#include <optional>

#include "base/error.hpp"
#include "matrix/dtype.hpp"

namespace systolic {

/// The sizes of the three scratchpads in bytes, both halves included.
struct Scratchpads {
  Index a = 0;
  Index b = 0;
  Index c = 0;

  bool operator==(const Scratchpads&) const = default;
};

/// A scratchpad cannot hold two edge vectors of the array.
class ScratchpadTooSmall : public InputError {
 public:
  using InputError::InputError;
};

/// Three double-buffered scratchpads behind one DRAM channel. What is left out has no limit.
struct MemorySystem {
  std::optional<Scratchpads> sram_bytes = std::nullopt;
  std::optional<double> dram_bandwidth = std::nullopt;  ///< Bytes a tick.
  Index dram_latency = 0;                               ///< Ticks.

  bool can_stall() const { return dram_bandwidth || dram_latency > 0; }
  bool is_ideal() const { return !sram_bytes && !can_stall(); }
  /// Throws an InputError for a bandwidth or latency that no channel has.
  void validate() const;
  /// How long the channel takes over a batch of transfers: the latency, then the bytes.
  Index transfer_ticks(double bytes) const;
  bool operator==(const MemorySystem&) const = default;
};

struct DramCounts {
  Index a_read_bytes = 0;
  Index b_read_bytes = 0;
  Index c_write_bytes = 0;
  Index c_read_bytes = 0;

  /// These throw an InputError if the sum leaves 64 bits.
  Index total() const;
  DramCounts& operator+=(const DramCounts& other);
  bool operator==(const DramCounts&) const = default;
};

/// Bytes are fractions where a burst is spread over ticks. Scaling by this before comparing keeps
/// a rounding error from costing a tick.
inline constexpr double kRoundingSlack = 1 - 1e-12;

}  // namespace systolic
