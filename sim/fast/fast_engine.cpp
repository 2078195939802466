#include "sim/fast/fast_engine.hpp"

#include "sim/executor.hpp"
#include "sim/fast/mac_counter.hpp"
#include "sim/fast/register_view.hpp"
#include "sim/fast/running_sums.hpp"

namespace systolic {
namespace {

class FastArray final : public PeArray {
 public:
  FastArray(const EdgeStreams& streams, const EngineOptions& options)
      : problem_(streams.problem()),
        schedule_(streams.schedule()),
        threads_(options.threads),
        sums_(problem_, schedule_, options) {}

  bool leaps() const override { return true; }
  void step(Index ticks) override { sums_.advance_to(sums_.tick() + ticks); }
  bool finished() const override { return sums_.tick() == schedule_.total_ticks(); }

  Counts counts() const override {
    macs_ += fast::count_macs(problem_, schedule_, macs_tick_, sums_.tick(), threads_);
    macs_tick_ = sums_.tick();
    return {count_ticks(schedule_, sums_.tick()), count_sram(schedule_, sums_.tick()), macs_};
  }
  Matrix result() const override { return sums_.matrix(); }
  Matrix take_result() override { return sums_.take_matrix(); }

  PeRegisters registers(Index row, Index col) const override {
    return view().registers(sums_.tick(), row, col);
  }
  Word incoming_sum(Index row, Index col) const override {
    return view().incoming_sum(sums_.tick(), row, col);
  }

 private:
  fast::RegisterView& view() const {
    const Matrix& sums = sums_.matrix();
    return view_ ? *view_ : view_.emplace(problem_, schedule_, sums);
  }

  const Problem& problem_;
  const Schedule& schedule_;
  int threads_;
  // Each of these is brought up to date when it is asked for.
  mutable fast::RunningSums sums_;
  mutable std::optional<fast::RegisterView> view_;
  mutable MacCounts macs_;
  mutable Index macs_tick_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_fast_engine(EdgeStreams streams, const EngineOptions& options) {
  return std::make_unique<Executor>(
      "fast", std::move(streams), options,
      [&](const EdgeStreams& own) { return std::make_unique<FastArray>(own, options); });
}

}  // namespace systolic
