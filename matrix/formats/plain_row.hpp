#pragma once

#include <string_view>

#include "matrix/matrix.hpp"

namespace systolic {

/// The short cut for a line as programs write it: finite decimal numbers with one separator
/// between them, and nothing else. Returns false, leaving the row in any state, for other lines.
bool read_plain_row(std::string_view line, char separator, Matrix& matrix, Index row);

}  // namespace systolic
