#pragma once

#include <string>
#include <vector>

#include "base/cells.hpp"
#include "base/line_reader.hpp"
#include "matrix/formats/matrix_file.hpp"

namespace systolic {

/// Where the numbers are in a text file.
struct TextLayout {
  char separator = ',';
  Index first_line = 1;    ///< Of the data.
  Index heading_rows = 0;  ///< Titles and headers above it.
  Index margin = 0;        ///< Empty columns on the left.
  bool has_labels = false;
  bool may_have_header = false;  ///< The first row, read as data, could number the columns.
  Index cols = 0;
  std::string total_heading;  ///< Of a column that seems to hold sums, if there is one.

  /// The cells of a row that come before its first value.
  Index skipped_cells() const { return margin + (has_labels ? 1 : 0); }
};

/// Works the layout out from the first rows. Throws an InputError, naming the flag that settles
/// it, where two readings are likely.
TextLayout detect_layout(LineReader& lines, const TextOptions& options);

/// Whether a row above the data is a title or a header. A mistyped number is neither.
bool is_heading(const std::vector<Cell>& cells, char separator);
std::string describe_headings(Index rows);

/// Whether a line, without its comment, holds more than separators and space.
bool has_content(std::string_view line);

}  // namespace systolic
