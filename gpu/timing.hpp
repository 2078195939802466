#pragma once

#include "matrix/dtype.hpp"

namespace systolic::gpu {

/// Where the time of one call went. All are measured, and none includes another.
struct Timing {
  double kernel_seconds = 0;    ///< From the device's events; packing kernels count.
  double transfer_seconds = 0;  ///< Wall time of copies to and from the device.
  double compile_seconds = 0;   ///< Wall time; 0 once the context has the program.
  Index launches = 0;
};

}  // namespace systolic::gpu
