#include "report/wording.hpp"

#include <fmt/format.h>

namespace systolic {

std::string format_seconds(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 0.9995e-3) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds >= 0.9995e-6 || seconds == 0) return fmt::format("{:.3g} us", seconds * 1e6);
  return fmt::format("{:.3g} ns", seconds * 1e9);
}

std::string counted(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string percent(double share) {
  return share > 0 && share < 0.1 ? fmt::format("{:.2g}%", 100 * share)
                                  : fmt::format("{:.3g}%", 100 * share);
}

std::string describe(const Semiring& semiring) {
  return fmt::format("{} on {}", semiring.operators().name(), kDTypeNames[semiring.dtype()]);
}

std::string describe(const Schedule& schedule) {
  return fmt::format("{}x{}, {}{}{}", schedule.array().rows, schedule.array().cols,
                     kDataflowNames[schedule.mode().dataflow],
                     schedule.overlap() ? ", overlapped" : "",
                     schedule.mode().shifts_results() ? ", shift readout" : "");
}

std::string describe(const Problem& problem) {
  const auto [m, k, n] = problem.shape();
  return fmt::format("{}x{} times {}x{}, {}", m, k, k, n, describe(problem.semiring()));
}

std::string describe(const gpu::Device& device) {
  return fmt::format("{} ({}, {})", device.name, gpu::kDeviceKindNames[device.kind], device.driver);
}

}  // namespace systolic
