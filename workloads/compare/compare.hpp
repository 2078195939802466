#pragma once

// One problem on every backend.

#include "workloads/product/product.hpp"

namespace systolic {

/// The clock of a comparison's modelled array if the machine names none.
inline constexpr double kDefaultCompareClockMhz = 1000;

struct CompareOptions {
  Machine machine = {};  ///< Its engine and checks are not used.
  /// Also run the backends that would take more than half a minute or so.
  bool run_slow = false;
};

/// What one backend did. All its times are measured.
struct BackendRun {
  std::string name;
  /// Why it did not run; the rest is then unset.
  std::optional<std::string> skipped = std::nullopt;
  /// From the reference, which is the first backend.
  std::optional<std::string> difference = std::nullopt;
  /// Wall time on the host, or kernel time on a device.
  double seconds = 0;
  std::optional<gpu::Run> device_run = std::nullopt;
};

/// The smallest square array, in the same mode, at the same clock and with ideal memory, that is as
/// quick as the device's quickest kernel; failing that the quickest one, and the clock that it
/// would need.
struct MatchingArray {
  std::string backend;
  Index side = 1;
  double clock_mhz = 0;
  bool needs_faster_clock = false;
};

struct CompareResult {
  ArrayRun array;  ///< Modelled.
  double clock_mhz = 0;
  std::optional<Element> overflow = std::nullopt;
  std::vector<BackendRun> backends = {};
  std::optional<gpu::Device> device = std::nullopt;
  std::optional<MatchingArray> match = std::nullopt;

  double modelled_seconds() const;
  /// The problem's MACs a second, if they take `seconds`.
  double rate(double seconds) const;
  bool all_agree() const;
};

CompareResult run_compare(const Problem& problem, const CompareOptions& options,
                          const Messages& messages = {});

/// The array for `MatchingArray`, given the device's time.
MatchingArray find_matching_array(Shape shape, Hardware hardware, double clock_mhz, double seconds);

/// The names of release 0.1.
using Comparison = CompareResult;
inline CompareResult compare_backends(const Problem& problem, const CompareOptions& options,
                                      const Messages& messages = {}) {
  return run_compare(problem, options, messages);
}

}  // namespace systolic
