#include "matrix/formats/edge_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "matrix/formats/sparse_entry.hpp"
#include "matrix/formats/text_layout.hpp"

namespace systolic {
namespace {

/// The rows of a list, past its comments and any headings.
class EdgeRows {
 public:
  explicit EdgeRows(LineReader& lines) : lines_(lines) { lines_.rewind(); }

  bool next() {
    while (const auto line = lines_.next()) {
      const std::string_view text = strip_comment(*line);
      if (!has_content(text) || trim(text).starts_with('%')) continue;
      separator = guess_separator(text);
      if (separator == '\t') separator = kSpaces;
      split_cells(text, separator, cells);
      while (cells.size() > 1 && cells.back().text.empty()) cells.pop_back();
      if (seen_data_ || !is_heading(cells, separator)) return seen_data_ = true;
      ++headings;
    }
    return false;
  }

  std::vector<Cell> cells;
  char separator = kSpaces;
  Index headings = 0;

 private:
  LineReader& lines_;
  bool seen_data_ = false;
};

class EdgeList final : public MatrixFile {
 public:
  explicit EdgeList(LineReader lines) : lines_(std::move(lines)) {
    for_each_edge([&](Element edge, std::string_view weight) {
      vertices_ = std::max({vertices_, edge.row + 1, edge.col + 1});
      kinds_.add(classify_number(weight));
    });
  }

  DType natural_dtype(bool infinity_is_whole) const override {
    return kinds_.natural_dtype(infinity_is_whole);
  }
  Index longest_side() const override { return vertices_; }

  Matrix read(const ReadRules& rules) override {
    check_matrix_size(lines_.name(), vertices_, vertices_, rules.values.encoding.dtype);
    Matrix matrix(rules.values.encoding.dtype, vertices_, vertices_);
    matrix.clear_presence();
    for_each_edge([&](Element edge, std::string_view weight) {
      if (std::max(edge.row, edge.col) >= vertices_) lines_.fail(0, "the file has changed");
      store_entry(matrix, edge, weight, rules, lines_, 3);
    });
    return matrix;
  }

  std::vector<std::string> notes() const override {
    if (headings_ == 0) return {};
    return {fmt::format("{}: skipped {}", lines_.name(), describe_headings(headings_))};
  }

 private:
  template <class Visitor>
  void for_each_edge(const Visitor& visit) {
    EdgeRows rows(lines_);
    const auto vertex_in = [&](Index cell) {
      const auto vertex = parse_count(rows.cells[cell].text);
      if (!vertex || *vertex == std::numeric_limits<Index>::max()) {
        lines_.fail(cell + 1, quote(rows.cells[cell].text) +
                                  " is not a vertex; number the vertices 0, 1, 2 and so on");
      }
      return *vertex;
    };
    while (rows.next()) {
      const std::size_t fields = rows.cells.size();
      if (fields < 2 || fields > 3) {
        lines_.fail(0, fmt::format("an edge is \"u v\" or \"u v weight\", but this line has {} "
                                   "field{}",
                                   fields, fields == 1 ? "" : "s"));
      }
      std::string weight(fields == 3 ? rows.cells[2].text : "1");
      if (rows.separator == ';') std::ranges::replace(weight, ',', '.');
      visit(Element{vertex_in(0), vertex_in(1)}, weight);
    }
    headings_ = rows.headings;
  }

  LineReader lines_;
  Index vertices_ = 0;
  Index headings_ = 0;
  WrittenKinds kinds_;
};

}  // namespace

EdgeListLikeness resembles_edge_list(LineReader& lines) {
  EdgeRows rows(lines);
  std::vector<std::size_t> widths;
  bool starts_with_vertices = true;
  while (widths.size() < 5 && rows.next()) {
    const std::size_t width = rows.cells.size();
    // A label or an empty corner marks a matrix.
    if (widths.empty() && (width < 2 || width > 3 || !parse_count(rows.cells[0].text))) {
      return EdgeListLikeness::kNo;
    }
    widths.push_back(width);
    starts_with_vertices = starts_with_vertices && width >= 2 && parse_count(rows.cells[0].text) &&
                           parse_count(rows.cells[1].text);
  }
  if (widths.empty()) return EdgeListLikeness::kNo;
  if (std::ranges::count(widths, widths.size()) != std::ssize(widths))
    return EdgeListLikeness::kYes;
  if (!starts_with_vertices) return EdgeListLikeness::kNo;
  return rows.separator == kSpaces ? EdgeListLikeness::kSquareWithSpaces
                                   : EdgeListLikeness::kSquareWithCommas;
}

std::unique_ptr<MatrixFile> open_edge_list(LineReader lines) {
  return std::make_unique<EdgeList>(std::move(lines));
}

}  // namespace systolic
