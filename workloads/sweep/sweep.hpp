#pragma once

#include <span>

#include "workloads/network/network.hpp"
#include "workloads/sweep/design_space.hpp"

namespace systolic {

/// Checkpoints are keyed on this. Change it when, and only when, a design that could already be
/// described comes to cost something else. It began as the number of the first release.
inline constexpr std::string_view kCostModelVersion = "0.1.0";

struct SweepOptions {
  /// The element type, and whatever of the machine the space does not vary. Values are not run.
  NetworkOptions network = {};
  DesignSpace space = {};
  Shard shard = {};
};

struct DesignResult {
  Design design;
  NetworkCost cost;
  /// No other design is as good in ticks, energy and PEs, and better in one of them.
  bool pareto = false;
};

struct SweepResult {
  SweepOptions options;
  std::vector<DesignResult> designs = {};  ///< In the order of `list_designs`.
  /// Designs that were left out, since a scratchpad cannot hold their edge vectors.
  Index skipped = 0;
  double seconds = 0;
  /// As in `Headroom`, for the design with the fewest ticks.
  std::optional<Index> ticks_under_best = std::nullopt;
};

/// The shard's designs. Throws an InputError for a space beyond `kMaxDesigns`.
std::vector<Design> list_designs(const SweepOptions& options);

/// Throws `ScratchpadTooSmall` for a design that cannot be built.
DesignResult evaluate_design(const std::vector<Layer>& layers, const Design& design,
                             const NetworkOptions& options);

/// What a design is judged by: less is better in each.
struct Merit {
  Index ticks = 0;
  double energy = 0;
  Index pes = 0;

  bool operator==(const Merit&) const = default;
};

/// For each, whether it is on the Pareto front. Equals are on it together.
std::vector<bool> pareto_front(std::span<const Merit> merits);

/// Evaluates the shard's designs on the machine's threads, and marks the front among them.
SweepResult run_sweep(const std::vector<Layer>& layers, const SweepOptions& options,
                      const Messages& messages = {});

/// The result from all the shard's designs, wherever they were evaluated. One whose cost is empty
/// could not be built, and is left out with a warning.
SweepResult collect_sweep(const std::vector<Layer>& layers, const SweepOptions& options,
                          std::vector<DesignResult> designs, const Messages& messages = {});

}  // namespace systolic
