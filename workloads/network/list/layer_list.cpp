#include "workloads/network/list/layer_list.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "matrix/number_parse.hpp"
#include "workloads/network/list/layer_columns.hpp"

namespace systolic {
namespace {

constexpr std::size_t kMaxRowBytes = std::size_t{1} << 16U;

bool same_cells(const LayerRow& left, const LayerRow& right) {
  for (Index column = 0; column < std::max(left.size(), right.size()); ++column) {
    if (left[column] != right[column]) return false;
  }
  return true;
}

/// Sorts the lines into titles, remarks, the header and layers.
class LayerListReader {
 public:
  LayerListReader(InputFile file, const LayerListOptions& options, const Messages& messages)
      : lines_(std::move(file)), options_(options), messages_(messages) {}

  std::vector<Layer> read() {
    while (const auto line = lines_.next()) {
      if (line->size() > kMaxRowBytes) {
        lines_.fail(0, "the line is over 64 KiB long; put each layer on a line of its own");
      }
      if (trim(*line).starts_with('#')) {
        take_remark(trim(*line));
      } else if (const LayerRow row(*line); is_layer(*line, row)) {
        take_layer(row);
      }
    }
    if (layers_.empty()) {
      check_no_short_row();
      lines_.fail(0, fmt::format("there is no layer; a row is {} or {}", kGemmRowForm,
                                 kConvolutionRowForm));
    }
    return std::move(layers_);
  }

 private:
  void take_remark(std::string_view line) {
    if (line.starts_with(kLayerListMark)) {
      line.remove_prefix(kLayerListMark.size());
      const auto version = parse_count(line.substr(0, line.find_first_not_of("0123456789")));
      is_marked_ = version && *version <= kLayerListVersion;
      if (is_marked_) return;
      lines_.fail(0, fmt::format("the list is of version {}, and this program reads up to {}; "
                                 "use a newer systolic-sim",
                                 quote(line), kLayerListVersion));
    }
    // NumPy writes the header as a remark.
    const LayerRow row(line.substr(1));
    if (!columns_ && !has_header_ && !row.by_spaces() && LayerColumns::names_an_option(row)) {
      header_ = line.substr(1);
    }
  }

  /// Anything that may have been meant as a layer is one, so that none is dropped in silence.
  bool is_layer(std::string_view line, const LayerRow& row) {
    const Index numbers = row.numbers(1, row.size());
    if (row.size() <= 1) return false;
    if (numbers == 0 && row.by_spaces()) {
      if (!columns_ && !has_header_) words_ = line;
      return false;
    }
    if (columns_ || has_header_) return !same_cells(row, LayerRow(header_));
    if (row.filled(1, row.size()) < 3) {
      if (numbers > 0 && doubtful_line_ == 0) doubtful_line_ = lines_.line_number();
      return false;
    }
    if (row.numbers(1, 3) > 0) return true;
    header_ = line;
    has_header_ = true;
    return false;
  }

  void check_no_short_row() const {
    if (has_header_ || doubtful_line_ == 0) return;
    lines_.fail_at(
        doubtful_line_, 0,
        fmt::format("too few sizes for a layer; a row is {} or {}, and a remark starts with #",
                    kGemmRowForm, kConvolutionRowForm));
  }

  /// A spreadsheet's sums: so named, and with no first size or the sum of those above.
  bool is_total(const LayerRow& row) const {
    const std::string name = normalize_name(row[0].substr(0, row[0].find(':')));
    const bool is_so_named =
        name == "total" || name == "totals" || name == "grand total" || name == "sum";
    if (!is_so_named || is_marked_) return false;
    return row.filled(1, 3) == 0 || (layers_.size() > 1 && parse_size(row[1]) == first_size_sum_);
  }

  void take_layer(const LayerRow& row) {
    if (columns_ && is_total(row)) {
      messages_.warn(fmt::format(
          "{}, line {}: {} is taken for a row of sums, and skipped; if it is a layer, rename it",
          lines_.name(), lines_.line_number(), quote(row[0])));
      return;
    }
    first_size_sum_ += parse_size(row[1]).value_or(0);
    if (!columns_) {
      check_no_short_row();
      // Spaces part the words of a heading too, and then the columns cannot be told.
      if (row.by_spaces() && LayerRow(words_).size() == row.size()) header_ = words_;
      columns_.emplace(lines_, LayerRow(header_), row, options_, messages_);
    }
    if (std::ssize(layers_) == kMaxLayers) {
      lines_.fail(0, fmt::format("more than {} layers; split the list", kMaxLayers));
    }
    layers_.push_back(columns_->layer(row));
    if (layers_.back().name.empty())
      layers_.back().name = fmt::format("layer{}", layers_.size() - 1);
  }

  LineReader lines_;
  const LayerListOptions& options_;
  const Messages& messages_;
  std::string header_;
  bool has_header_ = false;
  /// The last line of nothing but words: a title, or the header of a list without separators.
  std::string words_;
  /// A short row with a number: a title if a header follows, and otherwise a broken layer.
  Index doubtful_line_ = 0;
  /// A list with our version line is taken at its word.
  bool is_marked_ = false;
  __int128_t first_size_sum_ = 0;
  std::optional<LayerColumns> columns_;
  std::vector<Layer> layers_;
};

}  // namespace

std::vector<Layer> read_layer_list(InputFile file, const LayerListOptions& options,
                                   const Messages& messages) {
  return LayerListReader(std::move(file), options, messages).read();
}

std::vector<Layer> read_layer_list(const std::filesystem::path& path,
                                   const LayerListOptions& options, const Messages& messages) {
  return read_layer_list(InputFile(path), options, messages);
}

}  // namespace systolic
