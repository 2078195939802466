#pragma once

#include <string>

#include "matrix/dtype.hpp"

namespace systolic {

/// Appends an integer as such, a float in the shortest form that reads back to the same bits,
/// or `inf`, `-inf` or `nan`.
void append_number(std::string& text, Word word, Encoding encoding);

std::string format_number(Word word, Encoding encoding);

/// The nearest double; integer infinities become real ones.
double to_double(Word word, Encoding encoding);

}  // namespace systolic
