#pragma once

#include <optional>

#include "streams/problem.hpp"
#include "streams/schedule.hpp"

namespace systolic {

/// What an edge port presents to one clock edge, and the element that was read for it.
template <class Link>
struct Feed {
  Link link;
  std::optional<Element> element;  ///< Empty for padding.
};

/// The skewed operand streams, computed on demand. Padding is a low valid bit.
///
///     const EdgeStreams streams(problem, Schedule(problem.shape(), {}));
///     RowLink input = streams.west(/*row=*/1, /*tick=*/2).link;  // A[1][0]
class EdgeStreams {
 public:
  /// Throws an InputError if the schedule is for another shape.
  EdgeStreams(Problem problem, const Schedule& schedule);

  const Problem& problem() const { return problem_; }
  const Schedule& schedule() const { return schedule_; }

  /// What the first PE of an array row, or column, latches at `tick`. The north port's sum is
  /// the semiring's zero: partial sums are added by whoever holds C.
  Feed<RowLink> west(Index row, Index tick) const;
  Feed<ColumnLink> north(Index col, Index tick) const;

  /// The operand that array position (row, col) holds throughout a fold of `ws` or `is`.
  Staged held(Index fold, Index row, Index col) const;

  /// The entry of C that array position (row, col) works on in a slot; empty for padding.
  std::optional<Element> output(Slot slot, Index row, Index col) const;

 private:
  std::optional<Element> north_element(Slot slot, Index row, Index col) const;
  Staged read_north(std::optional<Element> element) const;
  bool streams_b() const { return schedule_.mode().dataflow == Dataflow::kInputStationary; }

  Problem problem_;
  Schedule schedule_;
};

}  // namespace systolic
