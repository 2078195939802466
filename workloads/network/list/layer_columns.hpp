#pragma once

#include <map>
#include <set>
#include <string>

#include "base/line_reader.hpp"
#include "workloads/network/list/layer_list.hpp"
#include "workloads/network/list/layer_row.hpp"

namespace systolic {

inline constexpr std::string_view kGemmRowForm = "name,M,N,K";
inline constexpr std::string_view kConvolutionRowForm =
    "name,height,width,filter height,filter width,channels,filters,stride";

/// What each column of a layer list means: the sizes go by position, and the rest by the header.
class LayerColumns {
 public:
  /// `header` may be empty. Errors and remarks name the line that `lines` is at.
  LayerColumns(const LineReader& lines, const LayerRow& header, const LayerRow& first_layer,
               const LayerListOptions& options, const Messages& messages);

  /// Whether a header names one of the optional columns.
  static bool names_an_option(const LayerRow& header);

  Layer layer(const LayerRow& row);

 private:
  Index size_at(const LayerRow& row, Index column, std::string_view what) const;
  /// Beyond every row if the header lacks it.
  Index column_of(std::string_view option) const;
  Index option_or(const LayerRow& row, std::string_view option, Index fallback) const;
  ConvolutionAxis padded(const LayerRow& row, ConvolutionAxis axis, std::string_view before,
                         std::string_view after) const;
  Layer convolution(const LayerRow& row, std::string name);
  Layer gemm(const LayerRow& row, std::string name) const;
  void note_ignored_cells(const LayerRow& row);
  void note_once(const std::string& topic, const std::string& text);

  const LineReader& lines_;
  const Messages& messages_;
  LayerListKind kind_;
  Index sizes_;
  std::vector<std::string> headings_;
  std::map<std::string_view, Index> options_;
  std::set<std::string> noted_;
};

}  // namespace systolic
