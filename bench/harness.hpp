#pragma once

#include <functional>
#include <string>
#include <vector>

#include "streams/hardware.hpp"

namespace systolic::bench {

using Work = std::function<void()>;

/// Runs the contenders in turn, round after round, and gives each one's best time. Taking turns
/// exposes them all to the same clock speed and the same neighbours.
std::vector<double> best_seconds(const std::vector<Work>& contenders, int rounds = 7);

/// The peer: single-thread OpenBLAS SGEMM on random operands.
Work openblas_sgemm(Shape shape);

/// The size at which rates are compared unless a line says otherwise.
inline constexpr Shape kCube{1024, 1024, 1024};

/// Prints a line of the table. `detail` gives the absolute figures behind the ratio.
void report_at_least(const std::string& what, double measured, double target,
                     const std::string& detail);
void report_at_most(const std::string& what, double measured, double target,
                    const std::string& detail);

/// Reports `operations` a second of `work` over OpenBLAS's multiply-adds a second on `kCube`.
void report_rate(const std::string& what, double operations, double target, const Work& work);

/// Whether every figure so far met its target.
bool all_targets_met();

}  // namespace systolic::bench
