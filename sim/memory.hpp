#pragma once

#include <optional>
#include <vector>

#include "chip/memory_system.hpp"
#include "matrix/matrix.hpp"

namespace systolic {

/// What an `Executor` asks of memory: whether the array may make its next tick.
class Memory {
 public:
  virtual ~Memory() = default;

  /// How many of the next ticks are sure to be stalls; 0 if the array may go on, or all is done.
  virtual Index stall_ahead() const = 0;
  /// Lets ticks go by, and returns how many of them the array got. One that moves values takes a
  /// tick at a time, or a stall that it has announced.
  virtual Index pass(Index ticks) = 0;

  // One that moves values has these too.
  virtual std::optional<DramCounts> traffic() const { return std::nullopt; }
  /// C as DRAM holds it.
  virtual const Matrix* stored_result() const { return nullptr; }
  /// The values of `clocked_memory_signals`.
  virtual std::vector<Word> signals() const { return {}; }
};

}  // namespace systolic
