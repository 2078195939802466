#include "workloads/network/list/layer_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "base/checked.hpp"
#include "base/csv_text.hpp"
#include "matrix/number_parse.hpp"

namespace systolic {
namespace {

constexpr Index kGemmSizes = 3;
constexpr Index kConvolutionSizes = 7;

/// Lower-case letters and digits alone, so that `Batch Size` is `batch_size`.
std::string bare_heading(std::string_view text) {
  std::string bare = normalize_name(text);
  std::erase_if(bare, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return bare;
}

std::optional<std::string_view> option_named(std::string_view heading) {
  static const std::map<std::string, std::string_view> kOptions{{"padding", "padding"},
                                                                {"pad", "padding"},
                                                                {"padtop", "pad_top"},
                                                                {"padbottom", "pad_bottom"},
                                                                {"padleft", "pad_left"},
                                                                {"padright", "pad_right"},
                                                                {"stridew", "stride_w"},
                                                                {"stridewidth", "stride_w"},
                                                                {"dilation", "dilation"},
                                                                {"dilationw", "dilation_w"},
                                                                {"groups", "groups"},
                                                                {"group", "groups"},
                                                                {"batch", "batch"},
                                                                {"batchsize", "batch"},
                                                                {"m", "M"},
                                                                {"n", "N"},
                                                                {"k", "K"}};
  const auto found = kOptions.find(bare_heading(heading));
  return found == kOptions.end() ? std::nullopt : std::optional(found->second);
}

bool names_gemm_sizes(const LayerRow& header) {
  const std::string order =
      bare_heading(header[1]) + bare_heading(header[2]) + bare_heading(header[3]);
  return std::ranges::is_permutation(order, std::string_view("mnk"));
}

/// Whether a heading among the sizes plainly belongs to another column.
bool is_out_of_place(std::string_view heading, Index column, LayerListKind kind) {
  static const std::map<std::string, Index> kGemm{{"m", 1}, {"n", 2}, {"k", 3}};
  static const std::map<std::string, Index> kConvolution{
      {"height", 1},       {"ifmapheight", 1}, {"width", 2},    {"ifmapwidth", 2},
      {"filterheight", 3}, {"filterwidth", 4}, {"channels", 5}, {"filters", 6},
      {"numfilter", 6},    {"stride", 7},      {"strides", 7}};
  const std::string bare = bare_heading(heading);
  const auto& places = kind == LayerListKind::kGemm ? kGemm : kConvolution;
  if (places.contains(bare)) return places.at(bare) != column;
  // M and K are common names for a convolution's filters.
  return option_named(heading) && !kGemm.contains(bare);
}

std::string_view row_form(LayerListKind kind) {
  return kind == LayerListKind::kGemm ? kGemmRowForm : kConvolutionRowForm;
}

LayerListKind tell_kind(const LayerRow& header, const LayerRow& first_layer) {
  if (names_gemm_sizes(header)) return LayerListKind::kGemm;
  // A row that is cut short must not pass for a GEMM, so any sign of a fourth size counts.
  const std::string_view fourth = header[kGemmSizes + 1];
  const bool is_ratio = first_layer[kGemmSizes + 1].find(':') != std::string_view::npos;
  const bool has_more = header.filled(1, kConvolutionSizes) == kConvolutionSizes ||
                        first_layer.numbers(kGemmSizes + 1, kConvolutionSizes) > 0;
  return has_more && !is_ratio && !option_named(fourth) ? LayerListKind::kConvolution
                                                        : LayerListKind::kGemm;
}

/// Pads so that there is an output for every stride, with the odd cell at the end.
void pad_same(ConvolutionAxis& axis) {
  if (axis.input < 1 || axis.stride < 1) return;  // Layer::conv will say so.
  const Index last_start = (axis.input - 1) / axis.stride * axis.stride;
  const Index end = checked_sum(last_start, checked_product(axis.filter - 1, axis.dilation), 1);
  const Index padding = std::max(end, axis.input) - axis.input;
  axis.pad_before = padding / 2;
  axis.pad_after = padding - axis.pad_before;
}

/// A fault in one cell, which `LayerColumns::layer` reports with its place.
class CellError : public InputError {
 public:
  CellError(Index at, const std::string& cause) : InputError(cause), column(at) {}
  Index column;
};

}  // namespace

LayerColumns::LayerColumns(const LineReader& lines, const LayerRow& header,
                           const LayerRow& first_layer, const LayerListOptions& options,
                           const Messages& messages)
    : lines_(lines),
      messages_(messages),
      kind_(options.kind.value_or(tell_kind(header, first_layer))),
      sizes_(kind_ == LayerListKind::kGemm ? kGemmSizes : kConvolutionSizes) {
  for (Index column = 0; column < header.size(); ++column) {
    headings_.push_back(text_of_cell(header.cell(column)));
    const auto option = option_named(header[column]);
    if (column <= sizes_ || !option) continue;
    const bool is_for_gemm = *option == "groups" || *option == "batch";
    if (kind_ == LayerListKind::kGemm && !is_for_gemm) continue;
    if (!options_.emplace(*option, column).second) {
      lines.fail(column + 1, fmt::format("the header has two columns for {}; keep one", *option));
    }
  }
  for (Index column = 1; column <= sizes_; ++column) {
    if (!is_out_of_place(header[column], column, kind_)) continue;
    messages.warn(
        fmt::format("{}: column {} is headed {}, but sizes go by position, as in SCALE-Sim: {}",
                    lines.name(), column + 1, quote(header[column]), row_form(kind_)));
    break;
  }
}

bool LayerColumns::names_an_option(const LayerRow& header) {
  for (Index column = kGemmSizes + 1; column < header.size(); ++column) {
    if (option_named(header[column])) return true;
  }
  return false;
}

Index LayerColumns::size_at(const LayerRow& row, Index column, std::string_view what) const {
  if (const auto size = parse_size(row[column])) return *size;
  const std::string cause =
      row[column].empty() ? "missing" : quote(row[column]) + ", not a count in plain digits";
  throw CellError(column, fmt::format("{} is {}; a row is {}", what, cause, row_form(kind_)));
}

Index LayerColumns::column_of(std::string_view option) const {
  const auto found = options_.find(option);
  return found == options_.end() ? std::numeric_limits<Index>::max() : found->second;
}

Index LayerColumns::option_or(const LayerRow& row, std::string_view option, Index fallback) const {
  const Index column = column_of(option);
  return row[column].empty() ? fallback : size_at(row, column, option);
}

ConvolutionAxis LayerColumns::padded(const LayerRow& row, ConvolutionAxis axis,
                                     std::string_view before, std::string_view after) const {
  const std::string padding = normalize_name(row[column_of("padding")]);
  if (padding == "same") {
    pad_same(axis);
  } else if (padding != "valid") {
    axis.pad_before = axis.pad_after = option_or(row, "padding", 0);
  }
  axis.pad_before = option_or(row, before, axis.pad_before);
  axis.pad_after = option_or(row, after, axis.pad_after);
  return axis;
}

Layer LayerColumns::convolution(const LayerRow& row, std::string name) {
  constexpr std::array<std::string_view, kConvolutionSizes> kSizes{"the height",
                                                                   "the width",
                                                                   "the filter's height",
                                                                   "the filter's width",
                                                                   "the number of channels",
                                                                   "the number of filters",
                                                                   "the stride"};
  std::array<Index, kConvolutionSizes> sizes{};
  for (Index at = 0; at < kConvolutionSizes; ++at)
    sizes.at(at) = size_at(row, at + 1, kSizes.at(at));
  const auto [height, width, filter_height, filter_width, channels, filters, stride] = sizes;

  const Index dilation = option_or(row, "dilation", 1);
  const Convolution input{
      padded(row, {height, filter_height, stride, 0, 0, dilation}, "pad_top", "pad_bottom"),
      padded(row,
             {width, filter_width, option_or(row, "stride_w", stride), 0, 0,
              option_or(row, "dilation_w", dilation)},
             "pad_left", "pad_right"),
      channels, option_or(row, "batch", 1)};
  if (name.find("DP") == std::string::npos || !row[column_of("groups")].empty()) {
    return Layer::conv(std::move(name), input, filters, option_or(row, "groups", 1));
  }
  note_once("depthwise",
            fmt::format("a name with DP in it, such as {}, makes a layer depthwise: each channel "
                        "gets the row's number of filters. A groups column overrides that",
                        quote(name)));
  return Layer::conv(std::move(name), input, checked_product(filters, channels), channels);
}

Layer LayerColumns::gemm(const LayerRow& row, std::string name) const {
  const bool by_name = kind_ == LayerListKind::kConvolution;
  const Index m = size_at(row, by_name ? column_of("M") : 1, "M");
  const Index n = size_at(row, by_name ? column_of("N") : 2, "N");
  const Index k = size_at(row, by_name ? column_of("K") : 3, "K");
  const Index groups = option_or(row, "groups", 1);
  return Layer::gemm(std::move(name), {m, k, n}, groups, option_or(row, "batch", 1));
}

Layer LayerColumns::layer(const LayerRow& row) {
  const bool has_gemm_columns =
      options_.contains("M") && options_.contains("N") && options_.contains("K");
  const bool is_gemm =
      kind_ == LayerListKind::kGemm || (has_gemm_columns && row.filled(1, sizes_) == 0);
  std::string name = text_of_cell(row.cell(0));
  try {
    Layer layer = is_gemm ? gemm(row, std::move(name)) : convolution(row, std::move(name));
    note_ignored_cells(row);
    return layer;
  } catch (const CellError& error) {
    lines_.fail(error.column + 1, error.what());
  } catch (const InputError& error) {
    lines_.fail(0, error.what());
  }
}

void LayerColumns::note_ignored_cells(const LayerRow& row) {
  std::vector<std::string> ignored;
  for (Index column = sizes_ + 1; column < row.size(); ++column) {
    const std::string_view text = row[column];
    const auto is_here = [&](const auto& option) { return option.second == column; };
    if (text.empty() || std::ranges::any_of(options_, is_here)) continue;
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos || !parse_count(text.substr(0, colon))) {
      const bool is_named = column < std::ssize(headings_) && !headings_[column].empty();
      ignored.push_back(is_named ? quote(headings_[column]) : std::to_string(column + 1));
    } else if (text.substr(0, colon) != text.substr(colon + 1)) {
      note_once(
          "sparsity",
          fmt::format("sparsity ratios, such as {}, are ignored: layers run dense", quote(text)));
    }
  }
  if (ignored.empty()) return;
  constexpr Index kConvolutionSizes = 7;
  const bool could_be_convolution = kind_ == LayerListKind::kGemm && std::ssize(ignored) >= 4 &&
                                    row.numbers(1, kConvolutionSizes + 1) == kConvolutionSizes;
  if (could_be_convolution && noted_.insert("kind").second) {
    messages_.warn(fmt::format(
        "{}, line {}: this has the sizes of a convolution, but the list is read as GEMMs: {}",
        lines_.name(), lines_.line_number(), row_form(kind_)));
  }
  note_once("columns", fmt::format("ignoring column {}; those read by name are {}groups and batch",
                                   fmt::join(ignored, ", "),
                                   kind_ == LayerListKind::kGemm
                                       ? ""
                                       : "padding, pad_top, pad_bottom, pad_left, pad_right, "
                                         "stride_w, dilation, dilation_w, "));
}

void LayerColumns::note_once(const std::string& topic, const std::string& text) {
  if (!noted_.insert(topic).second) return;
  messages_.note(fmt::format("{}, line {}: {}", lines_.name(), lines_.line_number(), text));
}

}  // namespace systolic
