#pragma once

// Closed forms: what a run counts, without clocking anything.

#include "streams/schedule.hpp"

namespace systolic {

struct TickCounts {
  Index load = 0;
  Index compute = 0;
  Index drain = 0;
  Index stall = 0;

  Index total() const { return load + compute + drain + stall; }
  bool operator==(const TickCounts&) const = default;
};

/// Elements moved between the array and its buffers. Padding is never counted.
struct SramCounts {
  Index a_reads = 0;
  Index b_reads = 0;
  Index c_writes = 0;
  Index c_reads = 0;

  bool operator==(const SramCounts&) const = default;
};

/// Products really made: padding and absent entries make none.
struct MacCounts {
  Index total = 0;
  Index with_zero_operand = 0;  ///< One operand or both equal the semiring's zero.

  MacCounts& operator+=(MacCounts other) {
    total += other.total;
    with_zero_operand += other.with_zero_operand;
    return *this;
  }
  bool operator==(const MacCounts&) const = default;
};

struct Counts {
  TickCounts ticks;
  SramCounts sram;
  MacCounts macs;

  /// Throws an InputError if a sum leaves 64 bits.
  Counts& operator+=(const Counts& other);
  bool operator==(const Counts&) const = default;
};

/// The counts of ticks 1 to `tick`, which is at most the schedule's total.
TickCounts count_ticks(const Schedule& schedule, Index tick);
SramCounts count_sram(const Schedule& schedule, Index tick);

/// The share of PEs that carry data, over all folds; 0 when there are none.
double mapping_efficiency(const Schedule& schedule);

}  // namespace systolic
