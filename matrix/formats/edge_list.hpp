#pragma once

#include "base/line_reader.hpp"
#include "matrix/formats/matrix_file.hpp"

namespace systolic {

enum class EdgeListLikeness {
  kNo,
  kYes,
  /// Two rows of two or three of three, which could as well be a matrix.
  kSquareWithSpaces,
  kSquareWithCommas
};

/// Judges by the first few rows.
EdgeListLikeness resembles_edge_list(LineReader& lines, const TextOptions& options);

/// Which column, or which key of NetworkX's edge data, is the weight.
struct WeightChoice {
  /// A heading, a key or `none`. Without it, the file must leave no doubt.
  std::optional<std::string> name = std::nullopt;
  /// Otherwise a weight that is in doubt or empty is no fault, and counts as 1.
  bool is_needed = true;
};

/// Lines of `u v [weight]`, as a square matrix that is absent where there is no edge. Vertices
/// count from 0, and in a list without weights each is 1.
std::unique_ptr<MatrixFile> open_edge_list(LineReader lines, const TextOptions& options,
                                           const WeightChoice& weight = {});

}  // namespace systolic
