#pragma once

// One line of a layer list as cells, whatever separates them.

#include <optional>
#include <vector>

#include "base/cells.hpp"
#include "matrix/dtype.hpp"

namespace systolic {

/// It points into the line, which must outlive it.
class LayerRow {
 public:
  /// Leaves out a `#` remark after the first cell.
  explicit LayerRow(std::string_view line);

  /// Up to the last cell that is not empty.
  Index size() const { return std::ssize(cells_); }
  /// Empty beyond the last.
  Cell cell(Index column) const { return column < size() ? cells_[column] : Cell{}; }
  std::string_view operator[](Index column) const { return cell(column).text; }

  /// Nothing but spaces separates the cells, so they may be the words of a title.
  bool by_spaces() const { return by_spaces_; }

  /// How many cells from `first` to `last` are not empty, and how many of those start as numbers.
  Index filled(Index first, Index last) const;
  Index numbers(Index first, Index last) const;

 private:
  void split(std::string_view line, char separator);

  std::vector<Cell> cells_;
  bool by_spaces_ = false;
};

/// A whole number, also as pandas or NumPy writes it: `224.0`, `2.24e+02`. Not `1.000`, which is a
/// thousand to some.
std::optional<Index> parse_size(std::string_view text);

}  // namespace systolic
