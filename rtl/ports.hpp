#pragma once

// How the SystemVerilog's ports map to the simulator's types.

#include "sim/clocked/grid.hpp"

namespace systolic::rtl {

/// Throws an InputError, naming the types that work, for one that the RTL does not have.
void check_dtype(DType dtype);

/// The parameters of `systolic_array` that follow from a run.
struct Widths {
  int data = 0;
  int acc = 0;
  int hops = 0;

  Widths(DType dtype, ArraySize array);
  int state() const { return 2 * data + 3 * acc + hops + kFlags; }

  static constexpr int kFlags = 10;
};

/// A PE's `flags_o`.
Word pack_flags(const PeRegisters& pe);
void unpack_flags(Word flags, PeRegisters& pe);

/// What `systolic_array` is given at a tick. It has its own skew registers, so the operands are
/// those that its PEs will see later; the sums are those of `skewed`.
EdgeInputs aligned_inputs(const EdgeStreams& streams, Index tick, const EdgeInputs& skewed);

}  // namespace systolic::rtl
