#include "python/layers.hpp"

#include <fmt/format.h>
#include <nanobind/stl/string.h>

#include "base/error.hpp"
#include "base/setting_names.hpp"
#include "python/bindings.hpp"
#include "python/call.hpp"
#include "workloads/network/list/layer_list.hpp"

namespace systolic::python {
namespace {

Index size_of(nb::handle value) {
  Index size = 0;
  if (nb::try_cast(value, size)) return size;
  throw InputError(fmt::format("{} is too large to count", nb::repr(value).c_str()));
}

ConvolutionAxis axis_of(nb::handle layer, std::size_t axis) {
  const auto side = [&](const char* field, std::size_t index) {
    return size_of(layer.attr(field)[index]);
  };
  return {side("input", axis),       side("filter", axis),          side("stride", axis),
          side("padding", 2 * axis), side("padding", 2 * axis + 1), side("dilation", axis)};
}

Layer to_layer(nb::handle layer) {
  const auto name = nb::cast<std::string>(layer.attr("name"));
  const auto size = [&](const char* field) { return size_of(layer.attr(field)); };
  try {
    if (!nb::hasattr(layer, "filters")) {
      return Layer::gemm(name, {size("m"), size("k"), size("n")}, size("groups"));
    }
    return Layer::conv(name,
                       {axis_of(layer, 0), axis_of(layer, 1), size("channels"), size("batch")},
                       size("filters"), size("groups"));
  } catch (const InputError& error) {
    throw InputError(fmt::format("layer {}: {}", quote(name), error.what()));
  }
}

/// The arguments of `Gemm` or of `Conv`, in order.
nb::tuple fields_of(const Layer& layer) {
  const auto [m, k, n] = layer.shape;
  if (!layer.convolution) return nb::make_tuple(to_str(layer.name), m, k, n, layer.groups);
  const auto& [height, width, channels, batch] = *layer.convolution;
  return nb::make_tuple(
      to_str(layer.name), nb::make_tuple(height.input, width.input),
      nb::make_tuple(height.filter, width.filter), channels * layer.groups, n * layer.groups,
      nb::make_tuple(height.stride, width.stride),
      nb::make_tuple(height.pad_before, height.pad_after, width.pad_before, width.pad_after),
      nb::make_tuple(height.dilation, width.dilation), layer.groups, batch);
}

nb::dict load_layers(const nb::bytes& name_or_path) {
  const std::string name(name_or_path.c_str(), name_or_path.size());
  keep_as_typed({name});
  Remarks remarks;
  nb::list fields;
  for (const Layer& layer : without_gil([&] { return load_network(name, remarks.messages()); })) {
    take_breath(fields.size());
    fields.append(fields_of(layer));
  }
  nb::dict outcome = remarks.outcome();
  outcome["layers"] = fields;
  return outcome;
}

}  // namespace

std::vector<Layer> to_layers(nb::handle layers) {
  std::vector<Layer> list;
  for (const nb::handle layer : layers) {
    take_breath(list.size());
    list.push_back(to_layer(layer));
  }
  return list;
}

void define_layers(nb::module_& module) {
  module.def("load_layers", load_layers);
  module.def("count_macs", [](nb::handle layer) { return to_layer(layer).macs(); });
  module.def("format_layers",
             [](nb::handle layers) { return to_str(format_layer_list(to_layers(layers))); });
}

}  // namespace systolic::python
