#pragma once

#include "sim/fast/block.hpp"

namespace systolic::fast {

/// Picks out entries of a matrix: those that are present and, in the `compared` bits, differ from
/// `zero`.
struct EntryTest {
  const std::byte* values = nullptr;
  Index width = 0;  ///< Of a value, in bytes.
  Index cols = 0;
  const Bool* presence = nullptr;  ///< Null if all are present.
  Word compared = 0;
  Word zero = 0;

  bool passes(Index offset) const {
    Word bits = 0;
    for (Index at = 0; at < width; ++at) {
      bits |= static_cast<Word>(values[offset * width + at]) << 8 * at;
    }
    return (bits & compared) != zero && (presence == nullptr || presence[offset] != 0);
  }
};

/// The block's products whose two operands pass their tests.
Index count_pairs(const EntryTest& a, const EntryTest& b, const Block& block);

}  // namespace systolic::fast
