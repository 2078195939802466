#include "chip/memory_clock.hpp"

#include "chip/memory_model.hpp"

namespace systolic {
namespace {

// Finding a stage by bisection costs about as much as walking this many.
constexpr int kLongestWalk = 1024;

}  // namespace

MemoryClock::MemoryClock(std::shared_ptr<const MemoryModel> model) : model_(std::move(model)) {
  if (!model_ || model_->stalls().total() == 0) return;
  total_stall_ticks_ = model_->stalls().total();
  enter(0, model_->stalls().first_fill);
  catch_up();
}

void MemoryClock::enter(Index stage, Index start) {
  const Stages& stages = model_->stages().value();
  stage_ = stage;
  stage_start_ = start;
  array_done_ = start + stages.time(stage).size();
  stage_end_ = stage + 1 == stages.count()
                   ? model_->total_ticks()
                   : array_done_ + stall_after(model_->demand(), stages, stage, model_->system());
}

void MemoryClock::catch_up() {
  const Stages& stages = model_->stages().value();
  const auto is_behind = [&] { return tick_ >= stage_end_ && stage_ + 1 < stages.count(); };
  for (int step = 0; step < kLongestWalk && is_behind(); ++step) enter(stage_ + 1, stage_end_);
  if (is_behind()) {
    Range candidates{stage_ + 1, stages.count()};
    while (candidates.size() > 1) {
      const Index middle = candidates.begin + candidates.size() / 2;
      (model_->ticks_before(middle) <= tick_ ? candidates.begin : candidates.end) = middle;
    }
    enter(candidates.begin, model_->ticks_before(candidates.begin));
  }
  const Index waited_before = stage_start_ - stages.time(stage_).begin;
  stall_ticks_ =
      std::min(tick_, waited_before) + std::clamp(tick_, array_done_, stage_end_) - array_done_;
  stalls_next_ = tick_ < stage_start_ || (tick_ >= array_done_ && tick_ < stage_end_);
}

}  // namespace systolic
