#include "base/error.hpp"
#include "tests/hardening/fuzz/support/checks.hpp"
#include "workloads/network/list/layer_list.hpp"

void systolic::fuzz::try_input(const std::string& bytes) {
  const std::vector<Layer> layers =
      read_layer_list(InputFile("input", bytes), {.by_position = bytes.size() % 4 == 0});
  for (const Layer& layer : layers) {
    require(layer.macs() > 0, "a layer has work to do");
    if (!layer.convolution) continue;
    require(layer.convolution->distinct_elements() <= layer.shape.m * layer.shape.k,
            "unrolling loses no element");
  }
  std::vector<Layer> again;
  try {
    again = read_layer_list(InputFile("written", format_layer_list(layers)));
  } catch (const InputError& error) {
    require(false, error.what());
  }
  require(again == layers, "a written list reads back the same");
}
