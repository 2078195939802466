#include "sim/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/error.hpp"

namespace systolic {
namespace {

[[noreturn]] void throw_out_of_step(const Engine& engine) {
  throw RunError(fmt::format("the {} engine is {} at tick {}, but the schedule takes {} ticks",
                             engine.name(), engine.finished() ? "finished" : "unfinished",
                             engine.tick(), engine.total_ticks()));
}

void compare_all(const Engine& engine, const std::vector<Lockstep*>& checks) {
  if (checks.empty()) return;
  const Snapshot state = engine.snapshot();
  for (Lockstep* check : checks) check->compare_registers(engine.name(), state);
}

/// Nothing in the array changes during a stall, so one is as good as a tick.
Index next_change(const Engine& engine) {
  return engine.tick() + std::max<Index>(engine.stall_ahead(), 1);
}

void run_to(Engine& engine, Index tick, const Audience& audience, Stopwatch& stopwatch) {
  while (engine.tick() < tick && !engine.finished()) {
    const Index from = engine.tick();
    const Index to = audience.checks.empty() ? tick : std::min(tick, next_change(engine));
    stopwatch.time([&] { engine.advance(to - from); });
    if (engine.tick() == from) throw_out_of_step(engine);
    compare_all(engine, audience.checks);
  }
}

void run_traced(Engine& engine, Range ticks, const Audience& audience, Stopwatch& stopwatch) {
  run_to(engine, ticks.begin - 1, audience, stopwatch);
  Snapshot before = engine.snapshot(audience.window.pes);
  if (ticks.begin == 0) {
    for (Observer* observer : audience.observers) observer->on_reset(before);
  }
  const bool skips_stalls =
      std::ranges::none_of(audience.observers, &Observer::needs_each_stall_tick);
  while (engine.tick() + 1 < ticks.end && !engine.finished()) {
    const Index next =
        skips_stalls ? std::min(next_change(engine), ticks.end - 1) : engine.tick() + 1;
    run_to(engine, next, audience, stopwatch);
    Snapshot after = engine.snapshot(audience.window.pes);
    for (Observer* observer : audience.observers) observer->on_tick(before, after);
    before = std::move(after);
  }
}

}  // namespace

void simulate(Engine& engine, Index last_tick, const Audience& audience, Stopwatch& stopwatch) {
  const Index total = engine.total_ticks();
  last_tick =
      std::min(last_tick, engine.ends_on_time() ? total : std::numeric_limits<Index>::max() - 1);
  compare_all(engine, audience.checks);
  const Range traced = audience.window.ticks.within({0, last_tick + 1});
  if (!audience.observers.empty() && traced.size() > 0) {
    run_traced(engine, traced, audience, stopwatch);
  }
  run_to(engine, last_tick, audience, stopwatch);
  for (Lockstep* check : audience.checks) check->compare_outcome(engine);
  if (engine.ends_on_time() && engine.finished() != (engine.tick() == total))
    throw_out_of_step(engine);
}

}  // namespace systolic
