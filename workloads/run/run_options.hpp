#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "workloads/run/engines.hpp"
#include "workloads/run/opencl_setup.hpp"

namespace systolic {

/// What simulates a chip, and what checks the simulation. None of it changes a modelled figure.
struct RunOptions {
  EngineKind engine = EngineKind::kAuto;
  std::optional<std::vector<Check>> checks = std::nullopt;
  int threads = 0;  ///< 0 is every core that the process may use.
  Progress progress = nullptr;
  OpenclSetup opencl = {};

  int thread_count() const;
  bool uses_opencl() const;
  /// Whether a check is another engine.
  bool has_partners() const;
  /// Throws an InputError for options that conflict.
  void validate() const;
};

/// What front ends say for a `std::bad_alloc`.
inline constexpr std::string_view kOutOfMemory =
    "out of memory; use smaller operands, a narrower ‹dtype› or a smaller ‹array›";

}  // namespace systolic
