#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/messages.hpp"
#include "gpu/product.hpp"

namespace systolic {

/// A device and how to run products on it. Copies share the device once it is open.
class OpenclSetup {
 public:
  std::string device;  ///< An index or part of a name; empty for the default.
  gpu::ProductOptions options;

  /// Opens the device on first use. Throws a RunError, saying what to install, if there is none.
  gpu::Context& context(const Messages& messages) const;

 private:
  std::shared_ptr<std::optional<gpu::Context>> opened_ =
      std::make_shared<std::optional<gpu::Context>>();
};

/// What ran on a device, and how long it took.
struct DeviceRun {
  gpu::Device device;
  gpu::Run run;
};

}  // namespace systolic
