#pragma once

// A window of a run kept in memory, small enough to be played back in a page.

#include <memory>

#include "sim/observer.hpp"
#include "streams/schedule.hpp"

namespace systolic {

struct Recording {
  /// The ticks and PEs that can be shown.
  TraceWindow window;
  /// The state that the window starts from, then one for each tick that is no stall.
  /// Empty until a run with a clock has filled it.
  std::vector<Snapshot> frames;
};

/// The most that a recording holds. Together they keep a page under 10 MB.
inline constexpr Index kMaxRecordedSide = 32;
inline constexpr Index kMaxRecordedFrames = 1024;
inline constexpr Index kMaxRecordedPeFrames = Index{1} << 17;
/// Stalls take no room, but the engine stops for each.
inline constexpr Index kMaxRecordedTicks = Index{1} << 14;

/// Fills a `Recording` with the start of what it is shown.
class Recorder final : public Observer {
 public:
  /// Records as much of `wanted` as fits, from its first tick and its north-west corner.
  Recorder(std::shared_ptr<Recording> recording, const TraceWindow& wanted);

  /// The least that it needs to be shown.
  const TraceWindow& window() const { return window_; }

  void on_reset(const Snapshot& state) override;
  void on_tick(const Snapshot& before, const Snapshot& after) override;

 private:
  void keep(const Snapshot& state);

  std::shared_ptr<Recording> recording_;
  TraceWindow window_;
  Index most_frames_;
};

}  // namespace systolic
