#pragma once

// A user's text in a CSV cell, such as a layer's name.

#include <string>
#include <string_view>

#include "base/cells.hpp"

namespace systolic {

/// Quoted where it needs to be, and behind a `'` where a spreadsheet would take it for a formula.
/// Control characters become spaces, so that a row stays on one line.
std::string csv_text(std::string_view text);

/// The reverse. The result is valid UTF-8: a cell that is not is taken for Latin-1.
std::string text_of_cell(const Cell& cell);

}  // namespace systolic
