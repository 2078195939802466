#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "workloads/engines.hpp"
#include "workloads/messages.hpp"
#include "workloads/opencl_setup.hpp"
#include "workloads/traces.hpp"
#include "workloads/write_back.hpp"

namespace systolic {

/// Without a list of checks, Eigen checks problems of up to this many products.
inline constexpr double kDefaultCheckProducts = 1e8;

/// What products run on, and what checks them.
struct Machine {
  Hardware hardware = {};
  EngineKind engine = EngineKind::kAuto;
  std::optional<std::vector<Check>> checks = std::nullopt;
  int threads = 0;  ///< 0 is every core that the process may use.
  Progress progress = nullptr;
  OpenclSetup opencl = {};
};

struct ProductOptions {
  Machine machine = {};
  std::optional<Index> stop_after_tick = std::nullopt;
  TraceOptions traces = {};
  WriteBack write_back = {};
};

/// For each check that ran, the first difference that it found, if any.
struct CheckResults : std::map<Check, std::optional<std::string>> {
  bool all_agree() const;
};

/// What an engine with a clock adds to the values.
struct ArrayRun {
  Schedule schedule;
  Counts counts;

  bool complete() const { return counts.ticks.total() == schedule.total_ticks(); }
  double pe_ticks() const;
  /// MACs over PE-ticks, from 0 to 1.
  double utilization() const;
};

struct ProductResult {
  Matrix c;
  EngineKind engine = EngineKind::kAuto;  ///< The one that ran.
  std::optional<ArrayRun> array = std::nullopt;
  std::optional<DeviceRun> device_run = std::nullopt;  ///< In place of `array`, under `opencl`.
  CheckResults checks = {};
  /// The first output that differs from its exact value.
  std::optional<Element> overflow = std::nullopt;
  /// Wall time of the computation alone: no files, traces or checks.
  double seconds = 0;
};

/// Runs one product. A check that disagrees is reported in the result, not thrown.
///
///     ProductResult result = run_product(Problem(a, b), {.machine = {.engine =
///     EngineKind::kRtl}});
ProductResult run_product(const Problem& problem, const ProductOptions& options = {},
                          const Messages& messages = {});

}  // namespace systolic
