#include "sim/open/array_core.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "base/error.hpp"

namespace systolic::open_detail {

ArrayCore::ArrayCore(std::shared_ptr<const Blueprint> blueprint, const PeStore& pes)
    : blueprint_(std::move(blueprint)), pes_(pes), wiring_(*blueprint_) {}

ArrayCore::~ArrayCore() {
  try {
    // The PEs may be gone, so they are not looked at again.
    for (const auto& trace : traces_) trace->file().commit();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warning: a trace is lost: %s\n", error.what());
  }
}

void ArrayCore::feed(PortAt port, std::span<const Word> words, std::optional<Index> first_tick,
                     Index period) {
  const Index input = blueprint_->inputs.number_of(port);
  wiring_.check_can_feed(input);
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("{} cannot be fed {}", blueprint_->inputs.name_of(input), reason));
  };
  const Index first = first_tick.value_or(tick_ + 1);
  const Index count = std::ssize(words);
  if (first <= tick_) refuse(fmt::format("at tick {}; the next tick is {}", first, tick_ + 1));
  if (period < 1 || count > (std::numeric_limits<Index>::max() - first) / period) {
    refuse(fmt::format(
        "every {} ticks from tick {}; keep the period above 0 and the ticks within 63 bits", period,
        first));
  }

  auto& stream = streams_[input];
  for (Index at = 0; at < count; ++at) {
    const Index tick = first + at * period;
    if (!std::ranges::binary_search(stream, tick, {}, &Timed<Word>::tick)) continue;
    refuse(fmt::format("a second value at tick {}; choose another first_tick or period", tick));
  }
  wiring_.feed(input);
  for (Index at = 0; at < count; ++at) stream.push_back({first + at * period, words[at]});
  const auto added = stream.end() - count;
  const auto later = std::ranges::lower_bound(stream.begin(), added, first, {}, &Timed<Word>::tick);
  std::ranges::inplace_merge(later, added, stream.end(), {}, &Timed<Word>::tick);
  if (count > 0) last_fed_tick_ = std::max(last_fed_tick_, stream.back().tick);
}

void ArrayCore::start() {
  if (tick_unfinished_) {
    throw RunError(
        fmt::format("the array cannot go on, as a step of tick {} has not returned; read its "
                    "state, or build another",
                    tick_));
  }
  if (circuit_) return;
  wiring_.complete();
  circuit_ = make_circuit(*blueprint_, wiring_, pes_);
}

void ArrayCore::advance(Index ticks, const EventSink& sink) {
  if (ticks < 0)
    throw InputError(fmt::format("an array cannot advance {} ticks; give 0 or more", ticks));
  start();
  for (; ticks > 0; --ticks) step(sink);
}

void ArrayCore::run(Index patience, const EventSink& sink) {
  start();
  const Index quiet_from = std::max(tick_, last_fed_tick_);
  while (tick_ == 0 || !idle()) {
    if (tick_ > 0 && tick_ - quiet_from >= std::max<Index>(patience, 0)) {
      throw RunError(
          fmt::format("values are still moving at tick {}, {} ticks after the last was fed; use "
                      "advance for an array that never falls idle, or give run more patience",
                      tick_, tick_ - last_fed_tick_));
    }
    step(sink);
  }
}

void ArrayCore::step(const EventSink& sink) {
  std::optional<Frame> before;
  if (sink || !traces_.empty()) before.emplace(*blueprint_, pes_, tick_);
  ++tick_;
  // A tick on which a step fails is still recorded: it is the one that the user will look for.
  std::exception_ptr failure;
  tick_unfinished_ = true;
  try {
    circuit_->clock(tick_, take_fed_values());
    tick_unfinished_ = false;
  } catch (...) {
    failure = std::current_exception();
  }
  take_outputs();
  if (before) observe(*before, sink);
  if (failure) std::rethrow_exception(failure);
}

std::vector<std::pair<Index, Word>> ArrayCore::take_fed_values() {
  std::vector<std::pair<Index, Word>> fed;
  for (auto& [input, stream] : streams_) {
    if (stream.empty() || stream.front().tick != tick_) continue;
    fed.emplace_back(input, stream.front().value);
    stream.pop_front();
  }
  return fed;
}

void ArrayCore::take_outputs() {
  for (Index output = 0, count = blueprint_->outputs.size(); output < count; ++output) {
    const Cell cell = circuit_->output(output);
    if (!cell.full) continue;
    const Index latency = wiring_.longest_latency(output);
    last_arrival_ = std::max(last_arrival_, tick_ + latency);
    if (wiring_.is_collected(output)) {
      collected_[output].push_back({tick_, cell.word});
    } else if (latency == 0) {
      ++discarded_;
    }
  }
}

void ArrayCore::observe(const Frame& before, const EventSink& sink) {
  const Frame after(*blueprint_, pes_, tick_);
  const std::vector<Index> active = active_pes(*blueprint_, before, after);
  if (sink) std::ranges::for_each(active, sink);
  // If writing fails, the drafts go with this, so no file with a gap is ever put in place.
  auto traces = std::exchange(traces_, {});
  for (const auto& trace : traces) {
    trace->on_state(before);
    trace->on_tick(after, active);
  }
  traces_ = std::move(traces);
}

std::span<const Timed<Word>> ArrayCore::collected(PortAt port) const {
  const Index output = blueprint_->outputs.number_of(port);
  if (!wiring_.is_collected(output)) {
    throw InputError(fmt::format("{} is not collected; call collect for it before the first tick",
                                 blueprint_->outputs.name_of(output)));
  }
  const auto found = collected_.find(output);
  if (found == collected_.end()) return {};
  return found->second;
}

std::map<Index, std::vector<Timed<Word>>> ArrayCore::arriving() const {
  std::map<Index, std::vector<Timed<Word>>> links;
  for (Index input = 0; circuit_ && input < blueprint_->inputs.size(); ++input) {
    if (auto values = circuit_->arriving(input); !values.empty())
      links.emplace(input, std::move(values));
  }
  return links;
}

void ArrayCore::trace(const std::filesystem::path& path, decltype(make_vcd_trace) make_trace) {
  std::vector<std::filesystem::path> paths{path};
  for (const auto& other : traces_) paths.push_back(other->file().path());
  check_outputs_are_distinct(paths, {});
  traces_.push_back(make_trace(path, *blueprint_));
}

void ArrayCore::finish_traces() {
  const Frame state(*blueprint_, pes_, tick_);
  const auto traces = std::exchange(traces_, {});
  for (const auto& trace : traces) {
    trace->on_state(state);
    trace->file().flush();
  }
  for (const auto& trace : traces) trace->file().commit();
}

}  // namespace systolic::open_detail
