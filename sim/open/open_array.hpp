#pragma once

// An array of your own PEs (see sim/open/ports.hpp), run on SystemC.
//
//     OpenArray<Scale> array(Space::line(3));
//     array.connect(&Scale::out, kEast, &Scale::in);
//     array.feed(&Scale::in, {0, 0}, {1, 2});
//     array.collect(&Scale::out);
//     array.run();
//     array.output_values(&Scale::out, {0, 2});  // 8 and 16
//
// Ticks count from 1, and all PEs step at once. A value fed for tick t is read on tick t. One that
// is written on tick t is collected as of tick t, and read on tick t + latency.

#include <concepts>

#include "base/error.hpp"
#include "sim/open/array_core.hpp"
#include "sim/open/records.hpp"

namespace systolic {

template <class Pe>
concept PeDefinition = std::copyable<Pe> && requires(Pe pe) {
  { pe.fields() } -> std::same_as<Fields>;
} &&(
    requires(Pe pe, Index tick, Position at) { pe.step(tick, at); } ||
    requires(Pe pe) { pe.step(); });

/// When the values of a stream enter.
struct Pace {
  /// By default, the next tick.
  std::optional<Index> first_tick = std::nullopt;
  /// The port is empty on the ticks between.
  Index period = 1;
};

/// Faults of the wiring and of the use of ports throw an InputError that names the port.
template <PeDefinition Pe>
class OpenArray {
 public:
  /// Fills the space with copies of `initial`.
  explicit OpenArray(Space space, const Pe& initial = Pe{}) : pes_(space.size(), initial) {
    const open_detail::PeStore store{reinterpret_cast<std::byte*>(pes_.data()), sizeof(Pe), step};
    blueprint_ = std::make_shared<const open_detail::Blueprint>(
        std::move(space), store, pes_.front().fields(), count_ports(initial));
    core_ = std::make_unique<open_detail::ArrayCore>(blueprint_, store);
  }

  const Space& space() const { return blueprint_->space; }
  /// A PE as it stands. Its state may be set before the first tick, or between any two.
  Pe& operator[](Position at) { return pes_[space().index_of(at)]; }
  const Pe& operator[](Position at) const { return pes_[space().index_of(at)]; }

  // Wiring, which ends with the first tick. By then every port must be accounted for.

  /// Links each PE to its neighbour in that direction, where it has one.
  template <class T>
  void connect(Out<T> Pe::*from, Direction direction, In<T> Pe::*to, Index latency = 1) {
    core_->wiring().connect(offset_of(from), direction, offset_of(to), latency);
  }
  /// One link, between any two PEs. An output may drive many inputs.
  template <class T>
  void connect(Out<T> Pe::*from, Position from_at, In<T> Pe::*to, Position to_at,
               Index latency = 1) {
    core_->wiring().connect({offset_of(from), from_at}, {offset_of(to), to_at}, latency);
  }
  /// Queues values for an input that has no link. More may follow, also once the array has started.
  template <class T>
  void feed(In<T> Pe::*port, Position at, const std::vector<std::type_identity_t<T>>& values,
            Pace pace = {}) {
    std::vector<Word> words(values.size());
    std::ranges::transform(values, words.begin(), to_word<T>);
    core_->feed({offset_of(port), at}, words, pace.first_tick, pace.period);
  }
  /// Lets an input stay empty wherever it has no link or stream.
  template <class T>
  void leave_empty(In<T> Pe::*port) {
    core_->wiring().leave_empty(offset_of(port));
  }
  /// Keeps what an output sends wherever it has no link.
  template <class T>
  void collect(Out<T> Pe::*port) {
    core_->wiring().collect(offset_of(port));
  }
  /// Keeps what one PE's output sends, whether or not it has a link.
  template <class T>
  void collect(Out<T> Pe::*port, Position at) {
    core_->wiring().collect({offset_of(port), at});
  }
  /// Drops, and counts, what an output sends wherever it is neither linked nor collected.
  template <class T>
  void discard(Out<T> Pe::*port) {
    core_->wiring().discard(offset_of(port));
  }

  // Running. An exception from a step comes out of these as it was thrown. The array can then be
  // read, but not advanced.

  void advance(Index ticks = 1) { core_->advance(ticks, event_sink()); }
  /// Takes the first tick, if that is yet to come, and goes on until `idle`. Throws a RunError if
  /// that is still not so `patience` ticks after the last fed value.
  void run(Index patience = 1'000'000) { core_->run(patience, event_sink()); }

  Index tick() const { return core_->tick(); }
  /// No value is waiting in a stream or moving on a link.
  bool idle() const { return core_->idle(); }
  OpenSnapshot<Pe> snapshot() const { return {blueprint_, tick(), pes_, core_->arriving()}; }

  /// All that a collected output has sent so far.
  template <class T>
  std::vector<Timed<T>> outputs(Out<T> Pe::*port, Position at) const {
    return open_detail::typed<T>(core_->collected({offset_of(port), at}));
  }
  template <class T>
  std::vector<T> output_values(Out<T> Pe::*port, Position at) const {
    std::vector<T> values;
    for (const Timed<T>& output : outputs(port, at)) values.push_back(output.value);
    return values;
  }
  /// How many values `discard` has dropped.
  Index discarded() const { return core_->discarded(); }

  // Tracing, from the present tick on.

  void trace_vcd(const std::filesystem::path& path) {
    core_->trace(path, open_detail::make_vcd_trace);
  }
  /// A JSON line for each event.
  void trace_events(const std::filesystem::path& path) {
    core_->trace(path, open_detail::make_event_trace);
  }
  /// Puts the files in place. The destructor does too, but can only warn of a full disk.
  void finish_traces() { core_->finish_traces(); }

  /// Turns the keeping of events in memory on or off.
  void record_events(bool on = true) {
    recording_ = on;
    if (on && !events_) events_.emplace();
  }
  const EventLog<Pe>& events() const {
    if (!events_) throw InputError("no events were kept; call record_events before advancing");
    return *events_;
  }

 private:
  static void step(void* pe, Index tick, Position at) {
    if constexpr (requires(Pe any) { any.step(tick, at); }) {
      static_cast<Pe*>(pe)->step(tick, at);
    } else {
      static_cast<Pe*>(pe)->step();
    }
  }

  static Index count_ports(const Pe& pe) {
    const Index before = open_detail::PortTally::copies;
    const std::vector<Pe> copy(1, pe);
    return open_detail::PortTally::copies - before;
  }

  template <class Port>
  Index offset_of(Port Pe::*port) const {
    return open_detail::offset_within(pes_.data(), &(pes_.front().*port));
  }

  open_detail::EventSink event_sink() {
    if (!recording_) return nullptr;
    return [this](Index pe) { events_->add({tick(), blueprint_->position(pe), pes_[pe]}); };
  }

  std::vector<Pe> pes_;
  std::shared_ptr<const open_detail::Blueprint> blueprint_;
  std::unique_ptr<open_detail::ArrayCore> core_;
  std::optional<EventLog<Pe>> events_;
  bool recording_ = false;
};

}  // namespace systolic
