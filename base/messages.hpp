#pragma once

#include <functional>
#include <string>

namespace systolic {

/// Where a workload's remarks go. By default they are dropped.
struct Messages {
  /// Something was skipped, assumed or adjusted.
  std::function<void(const std::string&)> note = [](const std::string&) {};
  /// The result may not be what the user wants.
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

/// For a series of products, each of which would make the same notes.
Messages without_repeats(Messages messages);

}  // namespace systolic
