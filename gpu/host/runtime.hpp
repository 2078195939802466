#pragma once

#include <array>
#include <map>
#include <set>
#include <span>
#include <variant>

#include "gpu/device.hpp"
#include "gpu/host/opencl.hpp"
#include "gpu/timing.hpp"

namespace systolic::gpu {

/// A count of work-groups, and of the work-items in each, along two dimensions.
struct Grid {
  std::array<Index, 2> groups{1, 1};
  std::array<Index, 2> items{1, 1};
};

/// An `int` of a kernel, or a buffer, which may be null.
using Argument = std::variant<Index, cl_mem>;

/// The parts that a buffer can play in a call.
enum class Slot : std::uint8_t { kA, kB, kC, kMaskOfA, kMaskOfB, kScratch };

/// One device's queue, programs and buffers, and the account of where its time went.
class Runtime {
 public:
  explicit Runtime(Device device);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  const Device& device() const { return device_; }
  /// Throws a RunError if the device cannot compute in `dtype`.
  void require(DType dtype) const;
  /// The largest power of two, up to `wanted`, that a work-group can be.
  Index group_size(Index wanted) const;

  /// Built on first use. A failure is a RunError with the driver's log.
  cl_program program(const std::string& source);

  /// Replaces the slot's buffer unless it has this size already: a driver maps fresh memory on
  /// first touch, which takes longer than a short kernel. The contents are unspecified.
  cl_mem buffer(Slot slot, Index bytes);
  void write(cl_mem buffer, std::span<const std::byte> bytes);
  void read(cl_mem buffer, std::span<std::byte> bytes);

  /// Queues a kernel, without waiting for it.
  void launch(cl_program program, const std::string& function, Grid grid,
              std::span<const Argument> arguments);

  /// Waits for all work, and gives the time spent since the last call.
  Timing take_timing();

 private:
  struct Buffer {
    Owned<cl_mem, clReleaseMemObject> memory;
    Index bytes = 0;
  };
  struct Function {
    Owned<cl_kernel, clReleaseKernel> kernel;
    std::set<std::array<Index, 3>> launched_shapes;
  };

  void wait_for_kernels();

  Device device_;
  cl_device_id id_;
  Owned<cl_context, clReleaseContext> context_;
  Owned<cl_command_queue, clReleaseCommandQueue> queue_;
  std::map<std::string, Owned<cl_program, clReleaseProgram>> programs_;
  std::map<std::pair<cl_program, std::string>, Function> functions_;
  std::map<Slot, Buffer> buffers_;
  std::vector<Owned<cl_event, clReleaseEvent>> running_;
  Timing timing_;
};

}  // namespace systolic::gpu
