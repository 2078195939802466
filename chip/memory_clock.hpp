#pragma once

#include <memory>

#include "matrix/dtype.hpp"

namespace systolic {

class MemoryModel;

/// Follows a run through time, and tells how far the array has got when stalls hold it up.
class MemoryClock {
 public:
  /// Without a model nothing stalls.
  explicit MemoryClock(std::shared_ptr<const MemoryModel> model = nullptr);

  Index tick() const { return tick_; }
  Index schedule_tick() const { return tick_ - stall_ticks_; }
  Index stall_ticks() const { return stall_ticks_; }
  /// Of the whole run.
  Index total_stall_ticks() const { return total_stall_ticks_; }
  bool stalls_next() const { return stall_ahead_ > 0; }
  /// How many of the next ticks are sure to be stalls.
  Index stall_ahead() const { return stall_ahead_; }

  /// A step costs little, and a leap hardly more.
  void advance(Index ticks) {
    tick_ += ticks;
    if (total_stall_ticks_ > 0) catch_up();
  }

 private:
  void catch_up();
  void enter(Index stage, Index start);

  std::shared_ptr<const MemoryModel> model_;
  Index tick_ = 0;
  Index stall_ticks_ = 0;
  Index total_stall_ticks_ = 0;
  Index stall_ahead_ = 0;
  Index stage_ = 0;
  Index waited_before_ = 0;
  // When that stage begins, when the array has done its part, and when the next can begin.
  Index stage_start_ = 0;
  Index array_done_ = 0;
  Index stage_end_ = 0;
};

}  // namespace systolic
