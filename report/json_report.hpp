#pragma once

#include <string>

#include "workloads/compare.hpp"
#include "workloads/graph/graph_job.hpp"
#include "workloads/product.hpp"
#include "workloads/sweep/sweep.hpp"
#include "workloads/toolkit_job.hpp"

namespace systolic {

/// The version of the reports' layout. Keys may be added within a version, never changed.
inline constexpr int kReportSchema = 1;

std::string json_report(const Problem& problem, const ProductResult& result);
std::string json_report(const GraphJob& job, const GraphResult& result);
std::string json_report(const ToolkitJob& job, const ToolkitResult& result);
std::string json_report(const Problem& problem, const Comparison& comparison);
std::string json_report(const NetworkResult& result);
std::string json_report(const SweepResult& result);

}  // namespace systolic
