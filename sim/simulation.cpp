#include "sim/simulation.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace systolic {
namespace {

void compare_all(const Engine& engine, const std::vector<Lockstep*>& checks) {
  if (checks.empty()) return;
  const Snapshot state = engine.snapshot();
  for (Lockstep* check : checks) check->compare_registers(engine.name(), state);
}

void run_to(Engine& engine, Index tick, const Audience& audience, Stopwatch& stopwatch) {
  while (engine.tick() < tick && !engine.finished()) {
    const Index ticks = audience.checks.empty() ? tick - engine.tick() : 1;
    stopwatch.time([&] { engine.advance(ticks); });
    compare_all(engine, audience.checks);
  }
}

void run_traced(Engine& engine, Range ticks, const Audience& audience, Stopwatch& stopwatch) {
  run_to(engine, ticks.begin - 1, audience, stopwatch);
  Snapshot before = engine.snapshot(audience.window.pes);
  if (ticks.begin == 0) {
    for (Observer* observer : audience.observers) observer->on_reset(before);
  }
  while (engine.tick() + 1 < ticks.end && !engine.finished()) {
    run_to(engine, engine.tick() + 1, audience, stopwatch);
    Snapshot after = engine.snapshot(audience.window.pes);
    for (Observer* observer : audience.observers) observer->on_tick(before, after);
    before = std::move(after);
  }
}

}  // namespace

void simulate(Engine& engine, Index last_tick, const Audience& audience, Stopwatch& stopwatch) {
  const Index total = engine.total_ticks();
  last_tick = std::min(last_tick, total);
  compare_all(engine, audience.checks);
  const Range traced = audience.window.ticks.within({0, last_tick + 1});
  if (!audience.observers.empty() && traced.size() > 0) {
    run_traced(engine, traced, audience, stopwatch);
  }
  run_to(engine, last_tick, audience, stopwatch);
  for (Lockstep* check : audience.checks) check->compare_outcome(engine);
  if (engine.finished() != (engine.tick() == total)) {
    throw RunError(fmt::format("the {} engine is {} at tick {}, but the schedule takes {} ticks",
                               engine.name(), engine.finished() ? "finished" : "unfinished",
                               engine.tick(), total));
  }
}

}  // namespace systolic
