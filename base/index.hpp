#pragma once

#include <algorithm>
#include <cstdint>

namespace systolic {

/// Sizes, positions and ticks. Signed, since skews are subtracted from them all the time.
using Index = std::int64_t;

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }

/// From `begin` up to but not including `end`.
struct Range {
  Index begin = 0;
  Index end = 0;

  Index size() const { return std::max<Index>(end - begin, 0); }
  bool contains(Index value) const { return value >= begin && value < end; }
  Range within(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  bool operator==(const Range&) const = default;
};

}  // namespace systolic
