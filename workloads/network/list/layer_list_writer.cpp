#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/csv_text.hpp"
#include "workloads/network/list/layer_list.hpp"

namespace systolic {
namespace {

std::string convolution_cells(const Layer& layer, const Convolution& input) {
  const ConvolutionAxis& height = input.height;
  const ConvolutionAxis& width = input.width;
  const std::array cells{height.input,
                         width.input,
                         height.filter,
                         width.filter,
                         input.channels * layer.groups,
                         layer.shape.n * layer.groups,
                         height.stride,
                         width.stride,
                         height.pad_before,
                         height.pad_after,
                         width.pad_before,
                         width.pad_after,
                         height.dilation,
                         width.dilation,
                         input.batch};
  return fmt::format("{}", fmt::join(cells, ","));
}

}  // namespace

std::string format_layer_list(std::span<const Layer> layers) {
  const auto is_gemm = [](const Layer& layer) { return !layer.convolution; };
  const bool has_convolution = !std::ranges::all_of(layers, is_gemm);
  const bool has_gemm = !has_convolution || std::ranges::any_of(layers, is_gemm);
  const std::string_view headings =
      "height,width,filter_height,filter_width,channels,filters,stride,stride_w,"
      "pad_top,pad_bottom,pad_left,pad_right,dilation,dilation_w,batch";
  const std::string blanks(std::ranges::count(headings, ','), ',');

  std::string text = fmt::format("{}{}\n", kLayerListMark, kLayerListVersion);
  const auto add_row = [&](std::string_view name, std::string_view convolution,
                           std::string_view gemm, const auto& groups) {
    text += name;
    if (has_convolution) text += fmt::format(",{}", convolution);
    if (has_gemm) text += fmt::format(",{}", gemm);
    text += fmt::format(",{}\n", groups);
  };
  add_row("layer", headings, "M,N,K", "groups");
  for (const Layer& layer : layers) {
    const auto [m, k, n] = layer.shape;
    if (layer.convolution) {
      add_row(csv_text(layer.name), convolution_cells(layer, *layer.convolution), ",,",
              layer.groups);
    } else {
      add_row(csv_text(layer.name), blanks, fmt::format("{},{},{}", m, n, k), layer.groups);
    }
  }
  return text;
}

}  // namespace systolic
