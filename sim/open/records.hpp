#pragma once

// What an open array hands back: snapshots and events. Both are copies, and may outlive it.

#include <algorithm>
#include <map>
#include <memory>

#include "sim/open/blueprint.hpp"

namespace systolic {
namespace open_detail {

template <class T>
std::vector<Timed<T>> typed(std::span<const Timed<Word>> words) {
  std::vector<Timed<T>> values;
  values.reserve(words.size());
  for (const auto& [tick, word] : words) values.push_back({tick, from_word<T>(word)});
  return values;
}

}  // namespace open_detail

/// An open array just after a tick. A PE's ports show what it received and sent on that tick.
template <class Pe>
class OpenSnapshot {
 public:
  using Links = std::map<Index, std::vector<Timed<Word>>>;

  OpenSnapshot(std::shared_ptr<const open_detail::Blueprint> blueprint, Index tick,
               std::vector<Pe> pes, Links links)
      : blueprint_(std::move(blueprint)),
        tick_(tick),
        pes_(std::move(pes)),
        links_(std::move(links)) {}

  Index tick() const { return tick_; }
  const Space& space() const { return blueprint_->space; }
  const Pe& operator[](Position at) const { return pes_[space().index_of(at)]; }

  /// The values on the link to an input, with the ticks at which they will arrive.
  template <class T>
  std::vector<Timed<T>> arriving(In<T> Pe::*port, Position at) const {
    const Index offset = open_detail::offset_within(pes_.data(), &(pes_.front().*port));
    const auto link = links_.find(blueprint_->inputs.number_of({offset, at}));
    if (link == links_.end()) return {};
    return open_detail::typed<T>(link->second);
  }

 private:
  std::shared_ptr<const open_detail::Blueprint> blueprint_;
  Index tick_;
  std::vector<Pe> pes_;
  Links links_;
};

/// A step on which a PE received or sent a value, or changed state that `fields` names.
template <class Pe>
struct PeEvent {
  Index tick = 0;
  Position at;
  Pe pe;  ///< After the step, with what it received and sent.
};

/// Events by tick, and within a tick by position.
template <class Pe>
class EventLog {
 public:
  auto begin() const { return events_.begin(); }
  auto end() const { return events_.end(); }
  Index size() const { return std::ssize(events_); }

  std::vector<PeEvent<Pe>> at_tick(Index tick) const {
    return {std::ranges::lower_bound(events_, tick, {}, &PeEvent<Pe>::tick),
            std::ranges::upper_bound(events_, tick, {}, &PeEvent<Pe>::tick)};
  }

  std::vector<PeEvent<Pe>> at_position(Position at) const {
    std::vector<PeEvent<Pe>> found;
    if (const auto places = by_position_.find(at); places != by_position_.end()) {
      for (const Index place : places->second) found.push_back(events_[place]);
    }
    return found;
  }

  /// Events must come in order.
  void add(PeEvent<Pe> event) {
    events_.push_back(std::move(event));
    by_position_[events_.back().at].push_back(size() - 1);
  }

 private:
  std::vector<PeEvent<Pe>> events_;
  std::map<Position, std::vector<Index>> by_position_;
};

}  // namespace systolic
