#pragma once

#include "base/line_reader.hpp"
#include "matrix/formats/matrix_file.hpp"

namespace systolic {

/// Delimited text, as spreadsheets, pandas and R save it. docs/files.md has the rules.
std::unique_ptr<MatrixFile> open_text_matrix(LineReader lines, const TextOptions& options);

void write_text_matrix(OutputFile& file, const Matrix& matrix, bool integer_infinities,
                       char separator);

}  // namespace systolic
