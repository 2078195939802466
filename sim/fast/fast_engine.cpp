#include "sim/fast/fast_engine.hpp"

#include "sim/fast/mac_counter.hpp"
#include "sim/fast/register_view.hpp"
#include "sim/fast/running_sums.hpp"

namespace systolic {
namespace {

class FastEngine final : public Engine {
 public:
  FastEngine(EdgeStreams edge_streams, const EngineOptions& options)
      : Engine(std::move(edge_streams), options),
        threads_(options.threads),
        sums_(problem(), schedule(), options) {}

  std::string_view name() const override { return "fast"; }
  bool finished() const override { return tick() == total_ticks(); }

  void advance(Index ticks) override {
    ticks = std::min(ticks, total_ticks() - tick());
    if (ticks <= 0) return;
    clock().advance(ticks);
    sums_.advance_to(clock().schedule_tick());
  }

  Counts counts() const override {
    macs_ += fast::count_macs(problem(), schedule(), macs_tick_, sums_.tick(), threads_);
    macs_tick_ = sums_.tick();
    TickCounts ticks = count_ticks(schedule(), sums_.tick());
    ticks.stall = clock().stall_ticks();
    return {ticks, count_sram(schedule(), sums_.tick()), macs_};
  }
  Matrix result() const override { return sums_.matrix(); }
  Matrix take_result() override { return sums_.take_matrix(); }

 private:
  PeRegisters registers(Index row, Index col) const override {
    return view().registers(sums_.tick(), row, col);
  }
  Word incoming_sum(Index row, Index col) const override {
    return view().incoming_sum(sums_.tick(), row, col);
  }

  fast::RegisterView& view() const {
    const Matrix& sums = sums_.matrix();
    return view_ ? *view_ : view_.emplace(problem(), schedule(), sums);
  }

  int threads_;
  // Each of these is brought up to date when it is asked for.
  mutable fast::RunningSums sums_;
  mutable std::optional<fast::RegisterView> view_;
  mutable MacCounts macs_;
  mutable Index macs_tick_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_fast_engine(EdgeStreams streams, const EngineOptions& options) {
  return std::make_unique<FastEngine>(std::move(streams), options);
}

}  // namespace systolic
