#pragma once

#include "streams/convolution.hpp"

namespace systolic {

/// What tiles of a convolution's output pixels need of its input. A window is a run of input
/// pixels with all their channels, from the first that a filter touches to the last, so it holds
/// the halo. All tiles but the last get windows of one length: the longest that any of them needs.
struct InputWindows {
  InputWindows() = default;
  InputWindows(const Convolution& convolution, Index tile);

  /// The pixels that some rows of the unrolled matrix touch, and those between them.
  static Range needed(const Convolution& convolution, Range rows);
  /// The window that is loaded for them.
  Range loaded(const Convolution& convolution, Range rows) const;

  Index length = 0;
  Index last_length = 0;
};

}  // namespace systolic
