#pragma once

#include "cli/shared_flags.hpp"
#include "workloads/network/layer.hpp"

namespace systolic::cli {

/// The network that `net` and `sweep` run.
class LayerFlags {
 public:
  void add_to(Command& command);

  Paths inputs() const { return {name_}; }
  std::vector<Layer> load(Console& console) const;

 private:
  std::string name_;
};

}  // namespace systolic::cli
