#pragma once

#include <functional>

#include "chip/memory_model.hpp"

namespace systolic {

/// Bytes that lie side by side in DRAM, and the tick by which they have crossed the channel.
struct DramAccess {
  Index tick = 0;
  bool is_write = false;
  MatrixRole matrix = MatrixRole::kA;
  Index address = 0;
  Index bytes = 0;

  bool operator==(const DramAccess&) const = default;
};

using DramObserver = std::function<void(const DramAccess&)>;

/// The accesses behind `model.traffic_until(last_schedule_tick)`, in order, as the quick
/// calculation times them.
void for_each_dram_access(const MemoryModel& model, Index last_schedule_tick,
                          const DramObserver& observe);

}  // namespace systolic
