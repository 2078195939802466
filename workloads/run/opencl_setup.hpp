#pragma once

#include <memory>
#include <string>

#include "base/messages.hpp"
#include "gpu/product.hpp"

namespace systolic {

/// A device and how to run products on it. Copies share what is open, and each thread that uses
/// them has a context of its own.
class OpenclSetup {
 public:
  std::string device;  ///< An index or part of a name; empty for the default.
  gpu::ProductOptions options;

  /// Opens the device on first use. Throws a RunError, saying what to install, if there is none.
  gpu::Context& context(const Messages& messages) const;

 private:
  struct Contexts;
  static std::shared_ptr<Contexts> no_contexts();

  std::shared_ptr<Contexts> opened_ = no_contexts();
};

/// What ran on a device, and how long it took.
struct DeviceRun {
  gpu::Device device;
  gpu::Run run;
};

}  // namespace systolic
