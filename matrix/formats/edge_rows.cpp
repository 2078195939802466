#include "matrix/formats/edge_rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <vector>

#include "base/error.hpp"
#include "matrix/formats/decimal_marks.hpp"
#include "matrix/formats/text_layout.hpp"

namespace systolic {
namespace {

enum class EdgeRole : std::uint8_t { kFrom, kTo, kWeight, kDescription, kUnknown };

/// `plainly` leaves out the headings that a matrix of a graph may well have too.
EdgeRole role_of(std::string_view heading, bool plainly = false) {
  std::string word = bare_heading(heading);
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, word) > 0;
  };
  if (is_one_of({"weight", "weights"})) return EdgeRole::kWeight;
  if (is_one_of({"id", "edgeid", "index", "unnamed0", "key", "type", "label", "name", "note",
                 "notes", "comment", "date", "timestamp"})) {
    return EdgeRole::kDescription;
  }
  for (const std::string_view ending : {"id", "node", "vertex"}) {
    if (word.ends_with(ending)) word.resize(word.size() - ending.size());
  }
  if (is_one_of({"source", "src", "from"})) return EdgeRole::kFrom;
  if (is_one_of({"target", "dst", "dest", "destination", "to"})) return EdgeRole::kTo;
  if (!plainly && is_one_of({"u", "origin", "start", "node1"})) return EdgeRole::kFrom;
  if (!plainly && is_one_of({"v", "end", "node2"})) return EdgeRole::kTo;
  return EdgeRole::kUnknown;
}

/// Not surely the weight, but surely no vertex.
bool names_a_measure(std::string_view heading) {
  constexpr std::array kWords{"w", "cost", "length", "distance", "dist", "capacity", "value"};
  return std::ranges::count(kWords, bare_heading(heading)) > 0;
}

/// A plain heading wins.
Index column_for(const CsvHeader& header, EdgeRole role, const CsvReader& row) {
  for (const bool plainly : {true, false}) {
    const auto has_role = [&](std::string_view text) { return role_of(text, plainly) == role; };
    const auto& headings = header.headings;
    const auto found = std::ranges::find_if(headings, has_role);
    if (found == headings.end()) continue;
    const auto other = std::find_if(found + 1, headings.end(), has_role);
    if (other != headings.end() && bare_heading(*other) == bare_heading(*found)) {
      row.fail(kNoColumn, fmt::format("two columns are headed {}; keep one", quote(*found)));
    }
    return found - headings.begin();
  }
  return kNoColumn;
}

bool names_ends(const CsvHeader& header) {
  const auto has = [&](EdgeRole role) {
    return std::ranges::any_of(header.headings,
                               [&](std::string_view text) { return role_of(text, true) == role; });
  };
  return has(EdgeRole::kFrom) && has(EdgeRole::kTo);
}

std::string ask_for_weight(const std::vector<std::string>& names) {
  return fmt::format("which is the weight{}? Say ‹weight=NAME›, or ‹weight=none› for all 1",
                     names.empty() ? "" : fmt::format(", of {}", fmt::join(names, " and ")));
}

}  // namespace

EdgeRows::EdgeRows(LineReader& lines, const TextOptions& options, WeightChoice choice)
    : row(lines, "#%"),
      options_(options),
      choice_(std::move(choice)),
      header_is_due_(options.header.value_or(false)) {}

bool EdgeRows::next() {
  while (row.next()) {
    if (row.is_remark()) {
      const auto is_ours = [](const Cell& cell) { return role_of(cell.text) <= EdgeRole::kWeight; };
      const bool may_be_header = first_line_ == 0 && headings == 0 && row.size() > 1;
      if (may_be_header && std::ranges::all_of(row.cells(), is_ours)) header = CsvHeader(row);
      continue;
    }
    settle_cells();
    if (row.size() == 0 || (has_named_ends && header.is_repeated_by(row))) continue;
    if (first_line_ == 0 && skip_heading()) continue;
    if (first_line_ == 0) place_columns();
    return true;
  }
  return false;
}

void EdgeRows::settle_cells() {
  const bool has_tab_header = header.separator == '\t' && !header.is_remark;
  const bool lines_up = row.separator() == '\t' && !row[0].empty() && !has_tab_header &&
                        std::ranges::any_of(row.cells(), starts_as_number, &Cell::text);
  const bool has_decimal_comma = row.separator() == ',' && options_.decimal_comma == true &&
                                 starts_as_number(row[0]) &&
                                 row[0].find_first_of(" \t") != std::string_view::npos;
  if (lines_up || has_decimal_comma) row.split(kSpaces);
  row.drop_remark([&](Index column) {
    if (row.separator() == kSpaces || column >= header.size()) return false;
    const EdgeRole role = role_of(header[column]);
    return role > EdgeRole::kWeight && !starts_as_number(row[column]);
  });
}

bool EdgeRows::skip_heading() {
  const bool has_corner = row.size() > 1 && row[0].empty();
  const bool is_words = is_heading(row.cells(), row.separator());
  // Words that line up under source and target are named vertices.
  if (has_named_ends && row.size() == header.size() && row.separator() == header.separator)
    return false;
  if (!is_words && !header_is_due_ && !(has_corner && headings == 0)) return false;
  header_is_due_ = header_is_due_ && is_words && row.size() == 1;
  ++headings;
  last_heading_line = row.line_number();
  header = CsvHeader(row);
  has_named_ends = names_ends(header);
  return true;
}

void EdgeRows::place_columns() {
  first_line_ = row.line_number();
  const bool has_row_name = row.cell(0).quoted && !row.cell(row.size() - 1).quoted;
  if (header.size() > 1 && header.size() + 1 == row.size() && !header[0].empty() &&
      options_.labels.value_or(has_row_name)) {
    header.add_corner();
  }
  // Spaces part the words of a title too.
  const bool is_title = header.separator == kSpaces && header.size() > row.size() &&
                        role_of(header[0]) > EdgeRole::kWeight;
  if (is_title || header.size() < 2) header = {};
  has_named_ends = !header.is_remark && names_ends(header);

  first_column = options_.labels.value_or(header.size() > 0 && header[0].empty()) ? 1 : 0;
  from = column_for(header, EdgeRole::kFrom, row);
  to = column_for(header, EdgeRole::kTo, row);
  weight = column_for(header, EdgeRole::kWeight, row);
  const bool is_headed = from != kNoColumn && to != kNoColumn;
  const Index chosen =
      std::ranges::find_if(header.headings,
                           [&](const std::string& heading) {
                             return choice_.name &&
                                    normalize_name(*choice_.name) == normalize_name(heading);
                           }) -
      header.headings.begin();
  if (chosen < header.size()) weight = chosen;
  if (!is_headed) {
    if (weight == kNoColumn && names_a_measure(header[first_column])) weight = first_column;
    from = first_column + (weight == first_column ? 1 : 0);
    to = from + (weight == from + 1 ? 2 : 1);
  }
  const Index headed_width = is_headed || weight != kNoColumn ? header.size() : 0;
  width_ = std::max(headed_width, std::clamp(row.size(), first_column + 2, first_column + 3));
  if (options_.empty_cell) width_ = std::max(width_, first_column + 3);
  if (chosen == header.size()) place_weight();
}

void EdgeRows::place_weight() {
  std::vector<std::string> others;
  Index other = kNoColumn;
  for (Index column = first_column; column < width_; ++column) {
    if (column == from || column == to || role_of(header[column]) == EdgeRole::kDescription)
      continue;
    other = column;
    others.push_back(header[column].empty() ? fmt::format("column {}", column + 1)
                                            : quote(header[column]));
  }
  if (choice_.name == "none") {
    weight = kNoColumn;
  } else if (has_edge_data()) {
    weight = 2;
  } else if (choice_.name) {
    row.fail(kNoColumn, fmt::format("no column is headed {}; {}", quote(*choice_.name),
                                    ask_for_weight(others)));
  } else if (weight == kNoColumn && others.size() == 1) {
    const bool is_word = classify_number(row[other]) == NumberKind::kNotANumber;
    if (choice_.is_needed || !is_word || header[other].empty()) weight = other;
  } else if (weight == kNoColumn && others.size() > 1 && choice_.is_needed) {
    row.fail(kNoColumn, ask_for_weight(others));
  }
}

void EdgeRows::check_width() const {
  if (has_edge_data()) return;
  // Under a heading, or before a separator, the missing weight is an empty cell.
  const bool may_be_short =
      width_ == header.size() || options_.empty_cell ||
      (row.separator() != kSpaces && trim(row.text()).ends_with(row.separator()));
  const bool has_ends = row.size() > std::max(from, to);
  if (row.size() == width_ || (row.size() < width_ && may_be_short && row.size() > 1)) return;
  const std::string fields = fmt::format("{} field{}", row.size(), row.size() == 1 ? "" : "s");
  if (row.line_number() == first_line_ || !has_ends) {
    row.fail(
        kNoColumn,
        fmt::format(
            R"(an edge is "u v" or "u v weight", but the line {} has {}; remove )"
            "a line that is no edge, or give further columns a header that names source and target",
            quote(row.text()), fields));
  }
  row.fail(kNoColumn,
           fmt::format("this line has {}, and line {} has {}; remove any line of counts, "
                       "and give every edge a weight or say ‹empty=1›",
                       fields, first_line_, width_));
}

std::string EdgeRows::weight_in_edge_data() const {
  std::string_view data = row.text().substr(row.text().find('{') + 1);
  const std::size_t end = data.rfind('}');
  if (end == std::string_view::npos) row.fail(2, "the edge's data has no closing }");
  std::vector<Cell> items;
  split_cells(data.substr(0, end), ',', items);
  std::vector<std::string> keys;
  for (const Cell& item : items) {
    const std::size_t colon = item.text.find(':');
    if (colon == std::string_view::npos) continue;
    const std::string key = bare_heading(item.text.substr(0, colon));
    keys.push_back(quote(key));
    if (key != bare_heading(choice_.name.value_or("weight"))) continue;
    data = trim(item.text.substr(colon + 1));
    // NumPy's scalars are written as np.float64(4.0).
    if (!data.starts_with("np.") || !data.ends_with(')')) return std::string(data);
    data.remove_suffix(1);
    return std::string(data.substr(data.find('(') + 1));
  }
  if (options_.empty_cell) return *options_.empty_cell;
  if (!choice_.is_needed || (keys.empty() && !choice_.name)) return "1";
  row.fail(2, fmt::format("the edge's data has no {}; say ‹empty=1›, or: {}",
                          quote(choice_.name.value_or("weight")), ask_for_weight(keys)));
}

std::optional<std::string> EdgeRows::weight_text() const {
  if (weight == kNoColumn) return "1";
  std::string text = has_edge_data() ? weight_in_edge_data() : std::string(row[weight]);
  if (text.empty() && choice_.is_needed && !options_.empty_cell) {
    row.fail(weight, "the weight is empty; fill it, or say ‹empty=1› or ‹empty=absent›");
  }
  if (text.empty()) text = options_.empty_cell.value_or("1");
  if (text == "absent" && options_.empty_cell == text) return std::nullopt;
  try {
    return with_decimal_point(text, row.separator(), options_.decimal_comma);
  } catch (const InputError& error) {
    row.fail(weight, error.what());
  }
}

}  // namespace systolic
