#pragma once

#include <memory>

#include "chip/memory_system.hpp"
#include "sim/memory/burst.hpp"

namespace systolic::clocked_memory {

/// When the bursts that a channel has taken on are through.
class ChannelTiming {
 public:
  virtual ~ChannelTiming() = default;

  virtual bool has_room() const = 0;
  virtual void accept(const Burst& burst) = 0;
  /// The next burst, if it is through by the end of tick `now`. It holds up those behind it until
  /// it is popped.
  virtual Burst* finished(Index now) = 0;
  virtual void pop() = 0;
  /// A finished burst has waited until this tick began.
  virtual void resume(Index now) = 0;

  virtual Index bursts_held() const = 0;
  /// Nothing happens before this tick.
  virtual Index next_event() const = 0;
};

/// A latency, and then a steady number of bytes a tick.
std::unique_ptr<ChannelTiming> make_simple_timing(const MemorySystem& memory);
/// The latency, and then a controller with a queue for each bank.
std::unique_ptr<ChannelTiming> make_banked_timing(Index latency, const DramTimings& dram);

inline std::unique_ptr<ChannelTiming> make_channel_timing(const MemorySystem& memory,
                                                          const std::optional<DramTimings>& dram) {
  return dram ? make_banked_timing(memory.dram_latency, *dram) : make_simple_timing(memory);
}

}  // namespace systolic::clocked_memory
