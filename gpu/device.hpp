#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "matrix/dtype.hpp"

namespace systolic::gpu {

enum class DeviceKind : std::uint8_t { kCpu, kGpu, kAccelerator };
inline constexpr EnumNames<DeviceKind, 3> kDeviceKindNames{"device kind",
                                                           {"CPU", "GPU", "accelerator"}};

/// An OpenCL device and its limits.
struct Device {
  int index = 0;  ///< Its place in `list_devices`.
  std::string name;
  DeviceKind kind = DeviceKind::kCpu;
  std::string driver;  ///< The platform's name and the driver's version.
  Index compute_units = 0;
  Index memory_bytes = 0;
  Index max_buffer_bytes = 0;
  Index local_memory_bytes = 0;
  Index max_work_group = 0;
  Index vector_bytes = 0;  ///< The size of a native vector of floats.
  bool has_float64 = false;
  /// If not, tiny float32 values are flushed to zero, and results can differ from the array's.
  bool has_subnormals = false;
};

/// Every device of every driver. Throws a RunError, saying what to install, if there is none.
std::vector<Device> list_devices();

/// `wanted` is an index, or part of a name or driver in any case. Empty, it means the first GPU,
/// else PoCL, else the first device. Throws an InputError that lists the devices if none matches.
Device choose_device(std::span<const Device> devices, std::string_view wanted);

}  // namespace systolic::gpu
