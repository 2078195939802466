#pragma once

#include <deque>
#include <map>

#include "sim/open/array_traces.hpp"
#include "sim/open/circuit.hpp"

namespace systolic::open_detail {

/// Told of each PE that was active on a tick, once the tick is over.
using EventSink = std::function<void(Index pe)>;

/// `OpenArray` without its types, so that it is compiled once.
class ArrayCore {
 public:
  ArrayCore(std::shared_ptr<const Blueprint> blueprint, const PeStore& pes);
  ~ArrayCore();
  ArrayCore(const ArrayCore&) = delete;
  ArrayCore& operator=(const ArrayCore&) = delete;

  Wiring& wiring() { return wiring_; }
  void feed(PortAt port, std::span<const Word> words, std::optional<Index> first_tick,
            Index period);

  Index tick() const { return tick_; }
  bool idle() const { return tick_ >= std::max(last_fed_tick_, last_arrival_); }
  void advance(Index ticks, const EventSink& sink);
  void run(Index patience, const EventSink& sink);

  std::span<const Timed<Word>> collected(PortAt port) const;
  Index discarded() const { return discarded_; }
  /// For each input that has something on its link.
  std::map<Index, std::vector<Timed<Word>>> arriving() const;

  void trace(const std::filesystem::path& path, decltype(make_vcd_trace) make_trace);
  void finish_traces();

 private:
  void start();
  void step(const EventSink& sink);
  std::vector<std::pair<Index, Word>> take_fed_values();
  void take_outputs();
  void observe(const Frame& before, const EventSink& sink);

  std::shared_ptr<const Blueprint> blueprint_;
  PeStore pes_;
  Wiring wiring_;
  std::unique_ptr<Circuit> circuit_;
  std::map<Index, std::deque<Timed<Word>>> streams_;
  std::map<Index, std::vector<Timed<Word>>> collected_;
  std::vector<std::unique_ptr<ArrayTrace>> traces_;
  Index tick_ = 0;
  Index last_fed_tick_ = 0;
  Index last_arrival_ = 0;
  Index discarded_ = 0;
  bool tick_unfinished_ = false;
};

}  // namespace systolic::open_detail
