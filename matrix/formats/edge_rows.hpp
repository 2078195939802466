#pragma once

#include <optional>
#include <string>

#include "base/csv_reader.hpp"
#include "matrix/formats/edge_list.hpp"

namespace systolic {

/// The rows of an edge list, past its remarks and headings, and which column holds what.
/// docs/graphs.md has the rules.
class EdgeRows {
 public:
  EdgeRows(LineReader& lines, const TextOptions& options, WeightChoice choice);

  /// The columns are known from the first edge on.
  bool next();
  /// Throws an InputError unless the row is as wide as the others.
  void check_width() const;
  /// With a decimal point. Empty for an edge that is to be left out.
  std::optional<std::string> weight_text() const;
  /// Whether the row ends in NetworkX's `{'key': value}`.
  bool has_edge_data() const { return row[2].starts_with('{'); }

  CsvReader row;
  CsvHeader header;
  Index headings = 0;
  Index last_heading_line = 0;
  /// The header says that this is an edge list.
  bool has_named_ends = false;
  Index first_column = 0;  ///< After any row labels.
  Index from = 0;
  Index to = 1;
  Index weight = kNoColumn;

 private:
  void settle_cells();
  bool skip_heading();
  void place_columns();
  void place_weight();
  std::string weight_in_edge_data() const;

  const TextOptions& options_;
  WeightChoice choice_;
  bool header_is_due_;
  Index first_line_ = 0;  ///< Of the edges; 0 before it.
  Index width_ = 0;
};

}  // namespace systolic
