#pragma once

#include "base/line_reader.hpp"
#include "matrix/formats/matrix_file.hpp"

namespace systolic {

/// Stores a value that stands in `column` of the reader's current line. In a matrix with a
/// presence mask, a second entry for the same place is combined with the first.
void store_entry(Matrix& matrix, Element at, std::string_view value, const ReadRules& rules,
                 const LineReader& lines, Index column);

}  // namespace systolic
