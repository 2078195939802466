#include "matrix/formats/edge_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "matrix/formats/decimal_marks.hpp"
#include "matrix/formats/edge_rows.hpp"
#include "matrix/formats/sparse_entry.hpp"
#include "matrix/formats/text_layout.hpp"

namespace systolic {
namespace {

/// Whole numbers may be written as floats, as numpy.savetxt does.
std::optional<Index> parse_vertex(std::string_view text) {
  const auto word = parse_number(text, {{DType::kInt64}});
  if (!word || *word >= to_word(std::numeric_limits<Index>::max())) return std::nullopt;
  return from_word<Index>(*word);
}

std::string no_vertex(std::string_view text) {
  return quote(text) +
         " is not a vertex; names are not read, so an edge list needs numbered vertices: 0, 1, 2 "
         "and so on";
}

/// Whether a first row that looks like any other holds the numbers of vertices and of edges, as
/// `n m` or Matrix Market's `n n m` do.
class FirstRowCounts {
 public:
  void add(Element edge, const CsvReader& row) {
    if (++later_edges_ > 0) {
      highest_ = std::max({highest_, edge.row, edge.col});
    } else if (row.size() == 2 || edge.row == edge.col) {
      vertices_ = edge.row;
      edges_ = parse_count(row[row.size() - 1]);
    }
  }

  bool fit() const { return edges_ == later_edges_ && later_edges_ > 1 && vertices_ >= highest_; }

 private:
  Index vertices_ = 0;
  std::optional<Index> edges_;
  Index later_edges_ = -1;
  Index highest_ = 0;
};

class EdgeList final : public MatrixFile {
 public:
  EdgeList(LineReader lines, TextOptions options, WeightChoice weight)
      : lines_(std::move(lines)), options_(std::move(options)), weight_(std::move(weight)) {
    for_each_edge([&](Element /*edge*/, std::string_view text, Index /*column*/) {
      kinds_.add(classify_number(text));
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
    for_each_edge([&](Element edge, std::string_view weight, Index column) {
      if (std::max(edge.row, edge.col) >= vertices_) lines_.fail(0, "the file has changed");
      store_entry(matrix, edge, weight, rules, lines_, column);
    });
    return matrix;
  }

  std::vector<std::string> notes() const override { return notes_; }

 private:
  template <class Visitor>
  void for_each_edge(const Visitor& visit) {
    EdgeRows edges(lines_, options_, weight_);
    const CsvReader& row = edges.row;
    const auto vertex_in = [&](Index column) {
      if (const auto vertex = parse_vertex(row[column])) return *vertex;
      row.fail(column, row[column].empty() ? "the vertex is missing" : no_vertex(row[column]));
    };
    notes_.clear();
    if (!edges.next()) {
      if (edges.headings < 2 && (edges.headings == 0 || edges.has_named_ends)) {
        throw InputError(
            fmt::format("{} holds no edges; write one a line, as \"u v\"", lines_.name()));
      }
      lines_.fail_at(edges.last_heading_line, 1, no_vertex(edges.header[0]));
    }
    if (edges.headings == 0 && !options_.header && row.text() == "0,1,2") {
      notes_.push_back(lines_.name() +
                       ": the first row, 0,1,2, is read as an edge; if it numbers the columns, "
                       "say ‹header=yes›");
    }
    FirstRowCounts counts;
    bool has_real = false;
    bool points_may_group = false;
    do {
      edges.check_width();
      const Element edge{vertex_in(edges.from), vertex_in(edges.to)};
      if (const auto weight = edges.weight_text()) visit(edge, *weight, edges.weight + 1);
      counts.add(edge, row);
      if (const std::string_view written = row[edges.weight]; !has_real) {
        has_real = written.find_first_of(".,") != std::string_view::npos;
        points_may_group = point_may_group(written, row.separator(), options_.decimal_comma);
      }
      vertices_ = std::max({vertices_, edge.row + 1, edge.col + 1});
    } while (edges.next());
    if (points_may_group) notes_.push_back(fmt::format("{}: {}", lines_.name(), kPointsNote));
    if (edges.header.size() == 0 && counts.fit()) {
      notes_.push_back(lines_.name() +
                       ": the first row is read as an edge, though it could count the vertices and "
                       "the edges; if it does, say ‹header=yes›");
    }
    if (edges.headings > 0) {
      notes_.push_back(fmt::format(
          "{}: skipped {}; edges go from column {} to column {}, {}", lines_.name(),
          describe_headings(edges.headings), edges.from + 1, edges.to + 1,
          edges.weight == kNoColumn ? "without weights"
                                    : fmt::format("with weights in column {}", edges.weight + 1)));
    }
  }

  LineReader lines_;
  TextOptions options_;
  WeightChoice weight_;
  Index vertices_ = 0;
  std::vector<std::string> notes_;
  WrittenKinds kinds_;
};

}  // namespace

EdgeListLikeness resembles_edge_list(LineReader& lines, const TextOptions& options) {
  EdgeRows edges(lines, options, {.name = "none"});
  const CsvReader& row = edges.row;
  const auto is_word = [&](Index column) {
    return !row[column].empty() && is_heading({row.cell(column)}, ',');
  };
  std::vector<Index> widths;
  bool starts_with_vertices = true;
  char separator = kSpaces;
  while (widths.size() < 5 && edges.next()) {
    if (edges.has_named_ends || edges.has_edge_data()) return EdgeListLikeness::kYes;
    const Index width = row.size() - edges.first_column;
    if (widths.empty()) {
      if (width > 3) return EdgeListLikeness::kNo;
      // Named vertices, which the edge list's reader will say that it cannot take.
      if (is_word(edges.from) && is_word(edges.to)) return EdgeListLikeness::kYes;
      if (classify_number(row[edges.from]) == NumberKind::kNotANumber) return EdgeListLikeness::kNo;
    }
    widths.push_back(width);
    separator = row.separator() == '\t' && edges.first_column == 0 ? kSpaces : row.separator();
    starts_with_vertices =
        starts_with_vertices && parse_vertex(row[edges.from]) && parse_vertex(row[edges.to]);
  }
  if (widths.empty()) return edges.headings > 0 ? EdgeListLikeness::kYes : EdgeListLikeness::kNo;
  if (std::ranges::count(widths, std::ssize(widths)) != std::ssize(widths))
    return EdgeListLikeness::kYes;
  if (!starts_with_vertices) return EdgeListLikeness::kNo;
  return separator == kSpaces ? EdgeListLikeness::kSquareWithSpaces
                              : EdgeListLikeness::kSquareWithCommas;
}

std::unique_ptr<MatrixFile> open_edge_list(LineReader lines, const TextOptions& options,
                                           const WeightChoice& weight) {
  return std::make_unique<EdgeList>(std::move(lines), options, weight);
}

}  // namespace systolic
