#include "workloads/network/list/layer_row.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "matrix/number_parse.hpp"

namespace systolic {

LayerRow::LayerRow(std::string_view line) {
  // Names and remarks may hold any separator, so the one that yields most numbers wins.
  char best = ',';
  std::pair<Index, Index> most{-1, 0};
  for (const char separator : {',', ';', '\t', kSpaces}) {
    split(line, separator);
    const std::pair<Index, Index> found{numbers(1, size()), size()};
    // Spaces also part the words of a title or a header.
    if (separator == kSpaces && (most.second > 1 || (found.first > 0 && found.first < 3))) break;
    if (found <= most) continue;
    most = found;
    best = separator;
  }
  split(line, best);
  by_spaces_ = best == kSpaces;
}

void LayerRow::split(std::string_view line, char separator) {
  split_cells(line, separator, cells_);
  for (std::size_t column = 1; column < cells_.size(); ++column) {
    Cell& cell = cells_[column];
    const std::string_view kept = strip_comment(cell.text);
    if (cell.quoted || kept.size() == cell.text.size()) continue;
    cell.text = trim(kept);
    cells_.resize(column + 1);
  }
  while (!cells_.empty() && cells_.back().text.empty()) cells_.pop_back();
}

Index LayerRow::filled(Index first, Index last) const {
  Index count = 0;
  for (Index column = first; column <= last; ++column) count += (*this)[column].empty() ? 0 : 1;
  return count;
}

Index LayerRow::numbers(Index first, Index last) const {
  Index count = 0;
  for (Index column = first; column <= last; ++column) {
    const std::string_view text = (*this)[column];
    const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    count += text.find_first_of("0123456789") == start ? 1 : 0;
  }
  return count;
}

std::optional<Index> parse_size(std::string_view text) {
  if (text.find_first_of("eE") != std::string_view::npos &&
      classify_number(text) == NumberKind::kReal) {
    const auto value =
        std::bit_cast<double>(parse_number(text, {{DType::kFloat64}}).value_or(~Word{}));
    const bool is_exact = value >= 0 && value < 0x1p53 && value == std::floor(value);
    return is_exact ? std::optional(static_cast<Index>(value)) : std::nullopt;
  }
  const std::size_t point = text.find_first_of(".,");
  if (point != std::string_view::npos) {
    const std::string_view fraction = text.substr(point + 1);
    if (fraction.size() == 3 || fraction.find_first_not_of('0') != std::string_view::npos) {
      return std::nullopt;
    }
    text = text.substr(0, point);
  }
  if (text.starts_with('+')) text.remove_prefix(1);
  return parse_count(text);
}

}  // namespace systolic
