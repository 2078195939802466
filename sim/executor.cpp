#include "sim/executor.hpp"

#include "base/real.hpp"
#include "chip/memory_model.hpp"

namespace systolic {
namespace {

class QuickMemory final : public Memory {
 public:
  explicit QuickMemory(std::shared_ptr<const MemoryModel> model) : clock_(std::move(model)) {}

  Index stall_ahead() const override { return clock_.stall_ahead(); }
  Index pass(Index ticks) override {
    const Index before = clock_.schedule_tick();
    clock_.advance(ticks);
    return clock_.schedule_tick() - before;
  }

 private:
  MemoryClock clock_;
};

}  // namespace

Executor::Executor(std::string_view name, EdgeStreams edge_streams, const EngineOptions& options,
                   const MakeArray& make_array, std::unique_ptr<Memory> memory)
    : Engine(std::move(edge_streams), options),
      name_(name),
      progress_(options.progress),
      ends_on_time_(!memory || !options.memory || !options.memory->system().depends_on_addresses()),
      memory_(memory ? std::move(memory) : std::make_unique<QuickMemory>(options.memory)),
      array_(make_array(streams())) {}

void Executor::advance(Index ticks) {
  if (array_->leaps()) {
    ticks = std::clamp<Index>(ticks, 0, total_ticks() - tick_);
    const Index steps = memory_->pass(ticks);
    tick_ += ticks;
    schedule_tick_ += steps;
    return array_->step(steps);
  }
  while (ticks > 0 && !finished()) {
    const Index stall = std::min(stall_ahead(), ticks);
    if (stall > 0) {
      array_->hold();
    } else if (schedule_tick_ < schedule().total_ticks()) {
      array_->step(1);
    } else {
      return;
    }
    const Index passing = std::max<Index>(stall, 1);
    schedule_tick_ += memory_->pass(passing);
    tick_ += passing;
    ticks -= passing;
    if (progress_) progress_(std::min(real(tick_) / real(total_ticks()), 1.0));
  }
}

Counts Executor::counts() const {
  Counts counts = array_->counts();
  counts.ticks.stall = stall_ticks();
  return counts;
}

Matrix Executor::result() const {
  return finished() && memory_->stored_result() != nullptr ? *memory_->stored_result()
                                                           : array_->result();
}

Matrix Executor::take_result() {
  return memory_->stored_result() != nullptr ? result() : array_->take_result();
}

}  // namespace systolic
