#include "workloads/recording/recording.hpp"

namespace systolic {
namespace {

Range first_of(Range range, Index count) {
  return {range.begin, range.begin + std::min(range.size(), count)};
}

/// Where only a part can be shown anyway, a smaller one has legible values and more ticks.
PeWindow recordable(PeWindow pes) {
  if (std::max(pes.rows.size(), pes.cols.size()) <= kMaxRecordedSide) return pes;
  return {first_of(pes.rows, kMaxRecordedSide / 2), first_of(pes.cols, kMaxRecordedSide / 2)};
}

}  // namespace

Recorder::Recorder(std::shared_ptr<Recording> recording, const TraceWindow& wanted)
    : recording_(std::move(recording)),
      window_{first_of(wanted.ticks, kMaxRecordedTicks), recordable(wanted.pes)},
      most_frames_(std::min(kMaxRecordedFrames,
                            kMaxRecordedPeFrames / std::max<Index>(window_.pes.size(), 1))) {
  *recording_ = {{first_of(window_.ticks, 0), window_.pes}, {}};
}

void Recorder::on_reset(const Snapshot& state) {
  keep(state);
  recording_->window.ticks.end = 1;
}

void Recorder::on_tick(const Snapshot& before, const Snapshot& after) {
  if (std::ssize(recording_->frames) == most_frames_ || !window_.ticks.contains(after.tick)) return;
  if (recording_->frames.empty()) keep(before);
  if (after.stall_ticks == before.stall_ticks) keep(after);
  recording_->window.ticks.end = after.tick + 1;
}

void Recorder::keep(const Snapshot& state) {
  Snapshot& frame = recording_->frames.emplace_back();
  frame.tick = state.tick;
  frame.stall_ticks = state.stall_ticks;
  frame.window = window_.pes;
  frame.pes.reserve(window_.pes.size());
  for (Index row = window_.pes.rows.begin; row < window_.pes.rows.end; ++row) {
    for (Index col = window_.pes.cols.begin; col < window_.pes.cols.end; ++col) {
      frame.pes.push_back(state.at(row, col));
    }
  }
}

}  // namespace systolic
