#pragma once

#include <string_view>

#include "matrix/formats/matrix_file.hpp"

namespace systolic {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// NumPy's format: versions 1 to 3, either byte order, C or Fortran order, up to two dimensions.
std::unique_ptr<MatrixFile> open_npy(InputFile file);

/// `bfloat16`, which NumPy lacks, is written as `float32`.
void write_npy(OutputFile& file, const Matrix& matrix);

}  // namespace systolic
