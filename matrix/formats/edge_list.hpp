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

/// Lines of `u v [weight]`, as a square matrix that is absent where there is no edge. Vertices
/// count from 0, and an edge without a weight has weight 1.
std::unique_ptr<MatrixFile> open_edge_list(LineReader lines, const TextOptions& options);

}  // namespace systolic
