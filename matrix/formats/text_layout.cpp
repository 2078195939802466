#include "matrix/formats/text_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "base/csv_reader.hpp"
#include "base/error.hpp"

namespace systolic {
namespace {

constexpr std::size_t kSampleRows = 64;
constexpr std::size_t kSampleBytes = std::size_t{1} << 20U;

struct Row {
  Index line = 0;
  std::string text;
  std::vector<Cell> cells = {};  // Without the empty ones at the end.
  Index written_cells = 0;

  Index size() const { return std::ssize(cells); }
};

using Rows = std::deque<Row>;  // Rows stay put, since their cells point into their text.

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

/// Other scripts' digits, and the full-width forms of East Asian keyboards, as ASCII.
std::string with_ascii_digits(std::string_view text) {
  struct Run {
    std::string_view first;  // In UTF-8, where the rest of the run differs in the last byte only.
    char ascii;
    int count;
  };
  constexpr std::array<Run, 6> kRuns{{{"\uFF01", '!', 31},
                                      {"\u0660", '0', 10},
                                      {"\u06F0", '0', 10},
                                      {"\u0966", '0', 10},
                                      {"\u09E6", '0', 10},
                                      {"\u0E50", '0', 10}}};
  std::string plain;
  while (!text.empty()) {
    const auto place_in = [&](const Run& run) {
      const std::size_t last = run.first.size() - 1;
      const bool may_be = text.size() > last && text.starts_with(run.first.substr(0, last));
      return may_be ? text[last] - run.first[last] : -1;
    };
    const auto* const run = std::ranges::find_if(
        kRuns, [&](const Run& one) { return place_in(one) >= 0 && place_in(one) < one.count; });
    plain += run == kRuns.end() ? text.front() : static_cast<char>(run->ascii + place_in(*run));
    text.remove_prefix(run == kRuns.end() ? 1 : run->first.size());
  }
  return plain;
}

/// A number, a slip in typing one, or a mark for a missing one: never a heading or a label.
bool resembles_number(std::string_view written) {
  if (written.empty()) return false;
  if (classify_number(written) != NumberKind::kNotANumber) return true;
  const std::string plain = with_ascii_digits(written);
  const std::string_view text = plain;
  if (classify_number(text) != NumberKind::kNotANumber || text.front() == '#' ||
      text.starts_with("np."))
    return true;
  constexpr std::array<std::string_view, 7> kMissing{"na", "<na>", "n/a", "null", "none", "_", "?"};
  if (std::ranges::find(kMissing, normalize_name(text)) != kMissing.end()) return true;
  if (std::ranges::none_of(text, is_digit)) return false;
  if (text.find_first_not_of("0123456789OolI.,+-") == std::string_view::npos) return true;
  const auto* const first = std::find_if(
      text.begin(), text.end(), [](char letter) { return is_digit(letter) || is_letter(letter); });
  const bool has_word = std::search_n(text.begin(), text.end(), 4, 0, [](char letter, int) {
                          return is_letter(letter);
                        }) != text.end();
  return is_digit(*first) && !has_word;
}

bool is_word(const Cell& cell) { return !cell.text.empty() && !resembles_number(cell.text); }

Rows read_sample(LineReader& lines, std::optional<char>& declared_separator) {
  Rows rows;
  std::size_t bytes = 0;
  lines.rewind();
  while (rows.size() < kSampleRows && (bytes < kSampleBytes || rows.size() < 4)) {
    const auto line = lines.next();
    if (!line) break;
    const std::string_view text = strip_comment(*line);
    if (rows.empty() && text.size() == 5 && text.starts_with("sep=")) {
      declared_separator = text.back();
    } else if (has_content(text)) {
      rows.push_back({lines.line_number(), std::string(text)});
      bytes += text.size();
    }
  }
  return rows;
}

/// Rows vote, so that one slip does not change how all are read. A tie goes to the earlier, and
/// titles, which may hold any punctuation, count for little.
char choose_separator(const Rows& rows, const TextOptions& options) {
  std::map<char, Index> votes;
  char chosen = kSpaces;
  std::vector<Cell> cells;
  for (const Row& row : rows) {
    char separator = guess_separator(row.text);
    const bool commas_are_decimal =
        options.decimal_comma.value_or(false) && row.text.find('"') == std::string::npos;
    if (separator == ',' && commas_are_decimal) separator = kSpaces;
    split_cells(row.text, separator, cells);
    const bool is_title = is_word(cells.back());
    votes[separator] += is_title ? 1 : 100;
    if (votes[separator] > votes[chosen]) chosen = separator;
  }
  return chosen;
}

void split_rows(Rows& rows, char separator) {
  for (Row& row : rows) {
    split_cells(row.text, separator, row.cells);
    row.written_cells = row.size();
    while (row.size() > 1 && row.cells.back().text.empty()) row.cells.pop_back();
  }
}

/// Whether `cell_at(0)` to `cell_at(count - 1)` are `first`, `first + 1` and so on.
template <class CellAt>
bool counts_up(Index first, Index count, const CellAt& cell_at) {
  for (Index at = 0; at < count; ++at) {
    if (parse_count(cell_at(at).text) != first + at) return false;
  }
  return true;
}

class LayoutDetector {
 public:
  LayoutDetector(LineReader& lines, const TextOptions& options) : lines_(lines), options_(options) {
    std::optional<char> declared_separator;
    rows_ = read_sample(lines, declared_separator);
    if (rows_.empty()) {
      throw InputError(fmt::format("{} holds no numbers; write one row a line", lines.name()));
    }
    layout_.separator = declared_separator.value_or(choose_separator(rows_, options));
    split_rows(rows_, layout_.separator);
  }

  TextLayout detect() {
    while (!rows_.empty() && is_heading(rows_.front().cells, layout_.separator)) skip_heading();
    require_data();
    find_margin();
    const bool has_header = header_cells_ > 1 && header_cells_ + 1 >= rows_.front().size();
    if (!has_header) skip_numeric_header();
    layout_.has_labels = options_.labels ? *options_.labels : detect_labels();
    if (!has_header) refuse_likely_column_numbers();
    layout_.first_line = rows_.front().line;
    layout_.cols = row_width() - layout_.skipped_cells();
    if (layout_.cols < 1) {
      lines_.fail_at(layout_.first_line, 0, "the row has a label and no values; try ‹labels=no›");
    }
    return layout_;
  }

 private:
  void skip_heading() {
    const Row& row = rows_.front();
    if (layout_.heading_rows++ == 0) {
      first_heading_line_ = row.line;
      first_heading_cell_ = row.cells.front().text;
    }
    const std::string_view last = row.cells.back().text;
    layout_.total_heading = row.size() > 1 && names_a_total(last) ? last : "";
    header_cells_ = row.size();
    header_indent_ = indent(row);
    rows_.pop_front();
  }

  /// Always the place of a cell, even in a row of empty ones.
  static Index indent(const Row& row) {
    const auto is_filled = [](const Cell& cell) { return !cell.text.empty(); };
    return std::find_if(row.cells.begin(), row.cells.end() - 1, is_filled) - row.cells.begin();
  }

  void require_data() const {
    if (!rows_.empty()) return;
    lines_.fail_at(first_heading_line_, 1,
                   fmt::format("{} is taken for a heading, and no row of numbers follows it",
                               quote(first_heading_cell_)));
  }

  void find_margin() {
    if (rows_.size() < 2 && header_indent_ == 0) return;
    layout_.margin = header_cells_ > 1 ? header_indent_ : indent(rows_.front());
    for (const Row& row : rows_) layout_.margin = std::min(layout_.margin, indent(row));
  }

  void skip_numeric_header() {
    const bool has_corner = indent(rows_.front()) == layout_.margin + 1 && rows_.size() > 1;
    if (!options_.header.value_or(has_corner)) return;
    skip_heading();
    require_data();
    header_is_settled_ = true;
  }

  const Cell& first_cell(Index row) const { return rows_[row].cells[layout_.margin]; }

  bool detect_labels() const {
    const Index rows = std::ssize(rows_);
    const Index width = rows_.front().size();
    if (width - layout_.margin < 2) return false;
    if (header_cells_ > 1 && header_indent_ == layout_.margin + 1) return true;
    const auto starts_with_word = [&](const Row& row) {
      return is_word(row.cells[layout_.margin]);
    };
    const bool header_lacks_corner = header_cells_ > 0 && header_cells_ == width - 1;
    if (std::ranges::all_of(rows_, starts_with_word)) return rows > 1 || header_lacks_corner;
    if (!header_lacks_corner) return false;
    // R's write.table quotes its row names, and gives them no column name.
    if (first_cell(0).quoted && !rows_.front().cells.back().quoted) return true;
    const auto cell_at = [&](Index row) { return first_cell(row); };
    if (rows > 1 && (counts_up(0, rows, cell_at) || counts_up(1, rows, cell_at))) {
      lines_.fail_at(rows_.front().line, 1,
                     "the first column counts the rows and has no heading, so it may be labels or "
                     "data; say ‹labels=yes› or ‹labels=no›");
    }
    return false;
  }

  void refuse_likely_column_numbers() {
    if (options_.header || header_is_settled_ || rows_.size() < 2) return;
    const Row& row = rows_.front();
    const Index count = row.size() - layout_.skipped_cells();

    const auto cell_at = [&](Index at) { return row.cells[layout_.skipped_cells() + at]; };
    if (count < 1) return;
    const Index first = parse_count(cell_at(0).text).value_or(-1);
    const bool may_be_years = layout_.has_labels && first >= 1900 && first <= 2100;
    if ((first != 0 && !may_be_years) || !counts_up(first, count, cell_at)) return;
    if (count < (layout_.has_labels ? 2 : 3)) {
      // Too many small matrices start 0,1 for that to be refused.
      layout_.may_have_header = first == 0 && std::ssize(rows_) > count;
      return;
    }
    lines_.fail_at(row.line, 1,
                   fmt::format("the first row counts {}, {}, ..., so it may be a header or data; "
                               "say ‹header=yes› or ‹header=no›",
                               first, first + 1));
  }

  /// Separators after the first row's last value are cells only if other rows fill them.
  Index row_width() const {
    Index widest = header_cells_;
    for (const Row& row : rows_) widest = std::max(widest, row.size());
    return widest <= rows_.front().written_cells ? widest : rows_.front().size();
  }

  LineReader& lines_;
  const TextOptions& options_;
  Rows rows_;
  TextLayout layout_;
  Index first_heading_line_ = 0;
  std::string first_heading_cell_;
  Index header_cells_ = 0;  // Of the last heading row.
  Index header_indent_ = 0;
  bool header_is_settled_ = false;
};

}  // namespace

bool is_heading(const std::vector<Cell>& cells, char separator) {
  // Split at spaces, a title such as "Weights of layer 2" has a number among its cells.
  if (separator == kSpaces && cells.size() > 2 && is_word(cells[0]) && is_word(cells[1]))
    return true;
  return std::ranges::none_of(cells, [](const Cell& cell) { return resembles_number(cell.text); });
}

std::string describe_headings(Index rows) {
  return fmt::format("{} title or header row{}", rows, rows == 1 ? "" : "s");
}

bool has_content(std::string_view line) {
  // That is how pandas writes a missing value in a table of one column.
  if (trim(line) == "\"\"") return true;
  // 0x1A is the end-of-file mark that DOS programs append.
  return trim(line).find_first_not_of(" \t,;\"\x1A\u00A0") != std::string_view::npos;
}

TextLayout detect_layout(LineReader& lines, const TextOptions& options) {
  return LayoutDetector(lines, options).detect();
}

}  // namespace systolic
