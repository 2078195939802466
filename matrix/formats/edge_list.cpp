#include "matrix/formats/edge_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "matrix/formats/sparse_entry.hpp"
#include "matrix/formats/text_layout.hpp"

namespace systolic {
namespace {

constexpr Index kNoColumn = -1;

/// The rows of a list, past its comments and any headings. A header may name the columns.
class EdgeRows {
 public:
  EdgeRows(LineReader& lines, const TextOptions& options)
      : lines_(lines), header_is_due_(options.header.value_or(false)), labels_(options.labels) {
    lines_.rewind();
    place_columns(labels_.value_or(false));
  }

  bool next() {
    while (const auto line = lines_.next()) {
      const std::string_view text = strip_comment(*line);
      if (!has_content(text) || trim(text).starts_with('%')) continue;
      separator = guess_separator(text);
      if (separator == '\t' && !text.starts_with('\t')) separator = kSpaces;
      split_cells(text, separator, cells);
      while (cells.size() > 1 && cells.back().text.empty()) cells.pop_back();
      if (seen_data_ || !skip_heading()) return seen_data_ = true;
    }
    return false;
  }

  std::vector<Cell> cells;
  char separator = kSpaces;
  Index headings = 0;
  Index from = 0;
  Index to = 1;
  Index weight = 2;
  Index most_cells = 3;
  bool has_named_columns = false;

 private:
  void place_columns(bool has_labels) {
    from = has_labels ? 1 : 0;
    to = from + 1;
    weight = from + 2;
    most_cells = from + 3;
  }

  Index column_named(std::initializer_list<std::string_view> names) const {
    const auto found = std::ranges::find_if(cells, [&](const Cell& cell) {
      return std::ranges::count(names, normalize_name(cell.text)) > 0;
    });
    return found == cells.end() ? kNoColumn : found - cells.begin();
  }

  bool skip_heading() {
    const bool has_corner = cells.size() > 1 && cells.front().text.empty();
    const bool is_words = is_heading(cells, separator);
    if (!is_words && !header_is_due_ && !(has_corner && headings == 0)) return false;
    header_is_due_ = header_is_due_ && is_words && cells.size() == 1;
    ++headings;
    place_columns(labels_.value_or(has_corner));
    const Index named_from = column_named({"source", "src", "from"});
    const Index named_to = column_named({"target", "dst", "dest", "destination", "to"});
    has_named_columns = named_from != kNoColumn && named_to != kNoColumn;
    if (!has_named_columns) return true;
    // A third column is the weight, whatever it is called; among more, only one of that name.
    const Index third = 3 * from + 3 - named_from - named_to;
    weight = std::ssize(cells) <= most_cells ? third : column_named({"weight"});
    most_cells = std::max(most_cells, std::ssize(cells));
    from = named_from;
    to = named_to;
    return true;
  }

  LineReader& lines_;
  bool header_is_due_;
  std::optional<bool> labels_;
  bool seen_data_ = false;
};

/// Whole numbers may be written as floats, as numpy.savetxt does.
std::optional<Index> parse_vertex(std::string_view text) {
  const auto word = parse_number(text, {{DType::kInt64}});
  if (!word || *word >= to_word(std::numeric_limits<Index>::max())) return std::nullopt;
  return from_word<Index>(*word);
}

class EdgeList final : public MatrixFile {
 public:
  EdgeList(LineReader lines, TextOptions options)
      : lines_(std::move(lines)), options_(std::move(options)) {
    for_each_edge([&](Element edge, std::string_view weight, Index /*column*/) {
      vertices_ = std::max({vertices_, edge.row + 1, edge.col + 1});
      kinds_.add(classify_number(weight));
    });
    if (vertices_ == 0)
      throw InputError(
          fmt::format("{} holds no edges; write one a line, as \"u v\"", lines_.name()));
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
    EdgeRows rows(lines_, options_);
    const auto vertex_in = [&](Index cell) {
      const auto vertex = parse_vertex(rows.cells[cell].text);
      if (!vertex) {
        lines_.fail(cell + 1, quote(rows.cells[cell].text) +
                                  " is not a vertex; number the vertices 0, 1, 2 and so on");
      }
      return *vertex;
    };
    notes_.clear();
    for (bool is_first = true; rows.next(); is_first = false) {
      const Index fields = std::ssize(rows.cells);
      if (fields <= std::max(rows.from, rows.to) || fields > rows.most_cells) {
        lines_.fail(0,
                    fmt::format(R"(an edge is "u v" or "u v weight", but this line has {} field{})",
                                fields, fields == 1 ? "" : "s"));
      }
      // NetworkX writes {} for an edge without attributes.
      const bool has_weight =
          rows.weight != kNoColumn && rows.weight < fields && rows.cells[rows.weight].text != "{}";
      std::string weight(has_weight ? rows.cells[rows.weight].text : "1");
      if (options_.decimal_comma.value_or(rows.separator == ';'))
        std::ranges::replace(weight, ',', '.');
      const Element edge{vertex_in(rows.from), vertex_in(rows.to)};
      if (is_first && rows.headings == 0 && !options_.header && rows.separator == ',' &&
          edge == Element{0, 1} && weight == "2") {
        notes_.push_back(lines_.name() +
                         ": the first row, 0,1,2, is read as an edge; if it numbers the columns, "
                         "say ‹header=yes›");
      }
      visit(edge, weight, rows.weight + 1);
    }
    if (rows.headings > 0) {
      notes_.push_back(fmt::format("{}: skipped {}; edges go from column {} to column {}",
                                   lines_.name(), describe_headings(rows.headings), rows.from + 1,
                                   rows.to + 1));
    }
  }

  LineReader lines_;
  TextOptions options_;
  Index vertices_ = 0;
  std::vector<std::string> notes_;
  WrittenKinds kinds_;
};

}  // namespace

EdgeListLikeness resembles_edge_list(LineReader& lines, const TextOptions& options) {
  EdgeRows rows(lines, options);
  std::vector<Index> widths;
  bool starts_with_vertices = true;
  while (widths.size() < 5 && rows.next()) {
    if (rows.has_named_columns) return EdgeListLikeness::kYes;
    const Index width = std::ssize(rows.cells) - rows.from;
    if (widths.empty() &&
        (width < 2 || width > 3 ||
         classify_number(rows.cells[rows.from].text) == NumberKind::kNotANumber)) {
      return EdgeListLikeness::kNo;
    }
    widths.push_back(width);
    starts_with_vertices = starts_with_vertices && width >= 2 &&
                           parse_vertex(rows.cells[rows.from].text) &&
                           parse_vertex(rows.cells[rows.to].text);
  }
  if (widths.empty()) return EdgeListLikeness::kNo;
  if (std::ranges::count(widths, std::ssize(widths)) != std::ssize(widths))
    return EdgeListLikeness::kYes;
  if (!starts_with_vertices) return EdgeListLikeness::kNo;
  return rows.separator == kSpaces ? EdgeListLikeness::kSquareWithSpaces
                                   : EdgeListLikeness::kSquareWithCommas;
}

std::unique_ptr<MatrixFile> open_edge_list(LineReader lines, const TextOptions& options) {
  return std::make_unique<EdgeList>(std::move(lines), options);
}

}  // namespace systolic
