#pragma once

#include <memory>

#include "chip/chip.hpp"
#include "chip/memory_clock.hpp"

namespace systolic {

/// What one product, or several in a row, cost the modelled accelerator.
struct Cost {
  Counts counts = {};
  DramCounts dram = {};
  Energy energy = {};
  double register_moves = 0;
  double pe_ticks = 0;

  /// MACs over PE-ticks, from 0 to 1.
  double utilization() const;
  /// These throw an InputError if a count leaves 64 bits.
  Cost& operator+=(const Cost& other);
  Cost repeated(Index times) const;
};

/// One product on the array, as far as it ran.
struct ArrayRun : Cost {
  ArrayRun(const Chip& chip, const Schedule& run_schedule, DType dtype,
           std::shared_ptr<const MemoryModel> run_memory, const Counts& run_counts);

  Schedule schedule;
  std::shared_ptr<const MemoryModel> memory;  ///< Never null. See chip/memory_model.hpp.
  std::optional<double> clock_mhz;

  /// Of the whole product, stalls included.
  Index total_ticks() const;
  bool complete() const { return counts.ticks.total() == total_ticks(); }
};

/// A whole product with no absent entry, from closed forms. No operand counts as zero.
/// `distinct_a` is as for `MemoryModel`.
ArrayRun predict_run(const Chip& chip, Shape shape, DType dtype,
                     std::optional<Index> distinct_a = std::nullopt);

}  // namespace systolic
