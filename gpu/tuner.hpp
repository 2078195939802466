#pragma once

#include <functional>

#include "gpu/product.hpp"

namespace systolic::gpu {

struct TuneOptions {
  OperatorPair operators = {};
  DType dtype = DType::kFloat32;
  /// The side of the square shape, from which the others follow: 64 to 8192. Without it, 1024 on
  /// a CPU and 4096 elsewhere.
  std::optional<Index> size = std::nullopt;
  /// Empty means `tuning_candidates`.
  std::vector<KernelChoice> candidates = {};
  /// Called after each trial.
  std::function<void(Index done, Index total)> progress = {};
};

/// One candidate on one shape.
struct Trial {
  ShapeClass shape = ShapeClass::kSquare;
  Extent extent;
  KernelChoice choice;
  double kernel_seconds = 0;  ///< The best of a few runs; 0 if rejected.
  /// Why it cannot win: a limit of the device, a failure, or a wrong result.
  std::optional<std::string> rejection = std::nullopt;
  bool won = false;
};

struct Tuning {
  std::vector<Trial> trials;  ///< Grouped by shape.
  std::vector<Winner> winners;
};

/// Verifies and times every candidate on four shapes, and saves the winners in the context's
/// tuning cache, where `auto` finds them. Throws a RunError if a shape has no usable candidate.
Tuning tune(Context& context, const TuneOptions& options = {});

/// Compares about `samples` outputs of a dense product, spread over it and with its corners among
/// them, with sums made one product at a time on the host. Gives the first that differs.
std::optional<Element> find_wrong_output(const Matrix& a, const Matrix& b, OperatorPair operators,
                                         const Matrix& c, Index samples);

}  // namespace systolic::gpu
