#pragma once

#include <span>
#include <string>

#include "base/embedded_file.hpp"
#include "gpu/kernel_choice.hpp"
#include "pe/semiring.hpp"

namespace systolic::gpu {

/// The files of gpu/kernels/.
std::span<const EmbeddedFile> kernel_files();

/// The arithmetic that a program is built for.
struct Arithmetic {
  OperatorPair operators;
  DType dtype = DType::kFloat32;
  bool masked = false;  ///< Entries can be absent.
  bool fused = false;

  Index sum_bytes() const { return byte_size(accumulator_dtype(dtype)); }
  /// The size of the kernels' `Entry`.
  Index entry_bytes() const { return sum_bytes() * (masked ? 2 : 1); }
};

std::string define(std::string_view name, Index value);

/// What comes before any kernel: the types, `product_NAME` and `sum_NAME` for every operator,
/// `multiply` and `add` for the chosen pair, and entries.cl, all on vectors of `width` lanes.
std::string prelude(const Arithmetic& arithmetic, int width);

/// The text of `gpu/kernels/NAME.cl`, marked so that the driver's log gives its own line numbers.
std::string kernel_text(std::string_view name);

/// The name of a product kernel's function, and of its file.
std::string function_name(const KernelChoice& choice);

/// The whole program of a product kernel.
std::string product_source(const Arithmetic& arithmetic, const KernelChoice& choice);

}  // namespace systolic::gpu
