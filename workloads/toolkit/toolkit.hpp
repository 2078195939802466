#pragma once

#include "gpu/toolkit.hpp"
#include "workloads/product/operands.hpp"
#include "workloads/product/product.hpp"

namespace systolic {

enum class ToolkitOperation : std::uint8_t { kAdd, kDot, kMatvec, kInverse };
inline constexpr EnumNames<ToolkitOperation, 4> kToolkitOperationNames{
    "operation", {"add", "dot", "matvec", "inverse"}};

/// One of the basic operations on an OpenCL device.
struct ToolkitOptions {
  ToolkitOperation operation = ToolkitOperation::kAdd;
  ProblemSource source = {};  ///< `inverse` takes A alone.
  OpenclSetup opencl = {};
  gpu::AddKernel add_kernel = gpu::AddKernel::kTiled;
  gpu::DotKernel dot_kernel = gpu::DotKernel::kTree;
  /// Unset, Eigen checks up to `kDefaultCheckProducts` operations.
  std::optional<bool> check_with_eigen = std::nullopt;
};

struct ToolkitResult {
  Matrix values;
  Semiring semiring;
  DeviceRun device_run;
  CheckResults checks = {};
  std::optional<Element> overflow = std::nullopt;
  double seconds = 0;
};

ToolkitResult run_toolkit(const ToolkitOptions& job, const Messages& messages = {});

/// The names of release 0.1.
using ToolkitJob = ToolkitOptions;
inline ToolkitResult run_toolkit_job(const ToolkitOptions& job, const Messages& messages = {}) {
  return run_toolkit(job, messages);
}

}  // namespace systolic
