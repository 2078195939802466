#pragma once

#include <optional>

#include "chip/plain/demand.hpp"

namespace systolic {

/// One way to cut a run into the stages of double buffering: 1, 2, 4, ... ticks of a fold, folds
/// of a pass, or passes. Where that leaves a remainder the stages are evened out, longer first.
class Stages {
 public:
  /// Stages of one tick.
  explicit Stages(const Demand& demand);
  /// The next longer cut, unless this one is a single stage.
  std::optional<Stages> longer() const;

  Index count() const { return count_; }
  /// The ticks gone by when the stage begins and when it ends.
  Range time(Index stage) const { return {start(stage), std::min(start(stage + 1), total_ticks_)}; }
  /// The stage that is under way, or about to begin, when `time` ticks have gone by.
  Index stage_at(Index time) const;
  Index longest() const { return time(0).size(); }

  /// Calls `visit(stage, count)` so that the counts cover the stages before `end`, which is below
  /// `count()`. The stages that a call stands for are as long as `stage`, and the channel has as
  /// much to do during them. So the work does not grow with the run.
  template <class Visit>
  void for_each_kind(const Demand& demand, Index end, const Visit& visit) const {
    visit_blocks(demand, Rhythm::kPass, {0, end}, 1, visit);
  }

 private:
  Stages(FoldPattern pattern, Index total_ticks, Rhythm unit, Index length);

  Index start(Index stage) const;
  Index stages_in(Rhythm rhythm) const;
  Index repeats(const Demand& demand, Rhythm rhythm, Range stages) const;

  template <class Visit>
  void visit_blocks(const Demand& demand, Rhythm rhythm, Range stages, Index copies,
                    const Visit& visit) const {
    const Index size = stages_in(rhythm);
    while (stages.size() > 0) {
      const Index count = repeats(demand, rhythm, stages);
      if (rhythm == unit_) {
        visit(stages.begin, copies * count);
      } else {
        visit_blocks(demand, rhythm == Rhythm::kPass ? Rhythm::kFold : Rhythm::kTick,
                     stages.within({stages.begin, stages.begin + size}), copies * count, visit);
      }
      stages.begin += size * count;
    }
  }

  FoldPattern pattern_;
  Index total_ticks_;
  Rhythm unit_;
  Index length_;  // In units, before evening out.
  // A cycle is the fold or pass that is being cut, or else one stage.
  Index unit_ticks_ = 1;
  Index cycle_units_ = 1;
  Index cycle_stages_ = 1;
  Index short_units_ = 1;
  Index long_stages_ = 0;
  Index count_ = 0;
};

}  // namespace systolic
