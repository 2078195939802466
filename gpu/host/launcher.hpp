#pragma once

#include "gpu/host/chunks.hpp"
#include "gpu/host/program_source.hpp"

namespace systolic::gpu {

/// Everything about how a product is to run, with nothing left to choose.
struct Plan {
  Arithmetic arithmetic;
  KernelChoice choice;
  Index slice = 1;        ///< The steps of k in a pass of `multipass`.
  Index chunk_bytes = 0;  ///< The most in one buffer of A, B or C.
};

struct Operand {
  Source values;
  std::optional<Source> mask = std::nullopt;
};

/// Multiplies chunk by chunk, and returns the number of chunks. No size may be 0.
Index run_product(Runtime& runtime, const Plan& plan, Extent extent, const Operand& a,
                  const Operand& b, const Destination& c);

}  // namespace systolic::gpu
