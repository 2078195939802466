#include "cli/network_flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "workloads/network/list/layer_list.hpp"

namespace systolic::cli {

void LayerFlags::add_to(Command& command) {
  command.group("Network");
  command.option(
      "layers", "FILE",
      fmt::format("A list of convolutions or GEMMs, or a network by name [{}]",
                  fmt::join(shipped_network_names(), " ")),
      [this](const std::string& name) { name_ = name; }, /*required=*/true);
}

std::vector<Layer> LayerFlags::load(Console& console) const {
  return load_network(name_, console.messages());
}

}  // namespace systolic::cli
