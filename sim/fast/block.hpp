#pragma once

#include "sim/snapshot.hpp"

namespace systolic::fast {

/// The products A[i][s]·B[s][j] over three ranges.
struct Block {
  Range i;
  Range s;
  Range j;

  Index volume() const { return i.size() * s.size() * j.size(); }
};

/// Products that one array row, or column, makes on one tick: for a fixed i, s falls as j rises.
struct Diagonal {
  Index i = 0;
  Index first_s = 0;
  Range j;
};

/// The `index`th of `count` nearly equal parts.
inline Range part_of(Range range, Index index, Index count) {
  return {range.begin + range.size() * index / count,
          range.begin + range.size() * (index + 1) / count};
}

/// Calls `visit` with consecutive pieces of `range`, none longer than `step`.
template <class Visitor>
void for_each_piece(Range range, Index step, const Visitor& visit) {
  for (Index begin = range.begin; begin < range.end; begin += step) {
    visit(Range{begin, std::min(begin + step, range.end)});
  }
}

}  // namespace systolic::fast
