#include "gpu/host/runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <utility>

#include "base/error.hpp"

namespace systolic::gpu {
namespace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

void set_argument(cl_kernel kernel, cl_uint position, const Argument& argument) {
  if (const auto* number = std::get_if<Index>(&argument)) {
    const auto narrow = static_cast<cl_int>(*number);
    check(clSetKernelArg(kernel, position, sizeof narrow, &narrow), "passing a number");
  } else {
    check(clSetKernelArg(kernel, position, sizeof(cl_mem), &std::get<cl_mem>(argument)),
          "passing a buffer");
  }
}

cl_ulong nanoseconds_at(cl_event event, cl_profiling_info moment) {
  cl_ulong time = 0;
  check(clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr), "timing a kernel");
  return time;
}

}  // namespace

void check(cl_int status, std::string_view action) {
  switch (status) {
    case CL_SUCCESS:
      return;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
      throw RunError(
          fmt::format("the OpenCL device ran out of memory while {} (error {}); use smaller "
                      "chunks (‹chunk-bytes›), a smaller problem or another device",
                      action, status));
    default:
      throw RunError(
          fmt::format("the OpenCL driver gave error {} while {}; try another kernel or device",
                      status, action));
  }
}

Runtime::Runtime(Device device) : device_(std::move(device)), id_(device_ids().at(device_.index)) {
  cl_int status = CL_SUCCESS;
  context_.reset(clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status));
  check(status, "opening " + device_.name);
  queue_.reset(clCreateCommandQueue(context_.get(), id_, CL_QUEUE_PROFILING_ENABLE, &status));
  check(status, "making a queue on " + device_.name);
}

Runtime::~Runtime() { clFinish(queue_.get()); }

void Runtime::require(DType dtype) const {
  if (dtype != DType::kFloat64 || device_.has_float64) return;
  throw RunError(
      fmt::format("{} cannot compute in float64; use float32 or another device", device_.name));
}

Index Runtime::group_size(Index wanted) const {
  return static_cast<Index>(
      std::bit_floor(static_cast<std::uint64_t>(std::min(wanted, device_.max_work_group))));
}

cl_program Runtime::program(const std::string& source) {
  if (const auto found = programs_.find(source); found != programs_.end()) {
    return found->second.get();
  }
  const Stopwatch stopwatch;
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  Owned<cl_program, clReleaseProgram> built(
      clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status));
  check(status, "loading a program");
  // Without -w, PoCL counts its warnings aloud on standard error.
  status = clBuildProgram(built.get(), 1, &id_, "-cl-std=CL1.2 -w", nullptr, nullptr);
  if (status != CL_SUCCESS) {
    throw RunError(fmt::format(
        "{} could not build a kernel (error {}); try another kernel or device. The driver's "
        "log:\n{}",
        device_.name, status,
        info_text(clGetProgramBuildInfo, built.get(), id_, CL_PROGRAM_BUILD_LOG)));
  }
  timing_.compile_seconds += stopwatch.seconds();
  return programs_.emplace(source, std::move(built)).first->second.get();
}

cl_mem Runtime::buffer(Slot slot, Index bytes) {
  Buffer& held = buffers_[slot];
  if (held.bytes == bytes) return held.memory.get();
  held = {};
  // PoCL otherwise allocates on first use, and aborts if that fails.
  const cl_mem_flags eager = device_.kind == DeviceKind::kCpu ? CL_MEM_ALLOC_HOST_PTR : 0;
  cl_int status = CL_SUCCESS;
  held.memory.reset(
      clCreateBuffer(context_.get(), CL_MEM_READ_WRITE | eager, bytes, nullptr, &status));
  check(status, fmt::format("making a buffer of {} bytes", bytes));
  held.bytes = bytes;
  return held.memory.get();
}

void Runtime::write(cl_mem buffer, std::span<const std::byte> bytes) {
  wait_for_kernels();
  const Stopwatch stopwatch;
  check(clEnqueueWriteBuffer(queue_.get(), buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                             nullptr, nullptr),
        "copying to the device");
  timing_.transfer_seconds += stopwatch.seconds();
}

void Runtime::read(cl_mem buffer, std::span<std::byte> bytes) {
  wait_for_kernels();
  const Stopwatch stopwatch;
  check(clEnqueueReadBuffer(queue_.get(), buffer, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                            nullptr, nullptr),
        "copying from the device");
  timing_.transfer_seconds += stopwatch.seconds();
}

void Runtime::launch(cl_program program, const std::string& function, Grid grid,
                     std::span<const Argument> arguments) {
  Function& entry = functions_[{program, function}];
  if (!entry.kernel) {
    cl_int status = CL_SUCCESS;
    entry.kernel.reset(clCreateKernel(program, function.c_str(), &status));
    check(status, "finding the kernel " + function);
  }
  for (cl_uint position = 0; position < arguments.size(); ++position) {
    set_argument(entry.kernel.get(), position, arguments[position]);
  }
  std::array<std::size_t, 2> local{};
  std::array<std::size_t, 2> global{};
  for (const int axis : {0, 1}) {
    local.at(axis) = grid.items.at(axis);
    global.at(axis) = grid.items.at(axis) * grid.groups.at(axis);
  }

  // Drivers finish compiling at the first launch; PoCL does so for each size of work-group, and
  // once more for wide grids. That wait is not the kernel's time.
  const bool is_wide = std::max(global[0], global[1]) >= 65535;
  const bool is_first =
      entry.launched_shapes.insert({grid.items[0], grid.items[1], is_wide}).second;
  constexpr std::size_t kMostQueued = 256;
  if (is_first || running_.size() >= kMostQueued) wait_for_kernels();

  const Stopwatch stopwatch;
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue_.get(), entry.kernel.get(), 2, nullptr, global.data(),
                               local.data(), 0, nullptr, &event),
        "launching the kernel " + function);
  running_.emplace_back(event);
  ++timing_.launches;
  if (!is_first) return;
  const double earlier = timing_.kernel_seconds;
  wait_for_kernels();
  timing_.compile_seconds +=
      std::max(0.0, stopwatch.seconds() - (timing_.kernel_seconds - earlier));
}

void Runtime::wait_for_kernels() {
  for (const auto& owned : std::exchange(running_, {})) {
    cl_event event = owned.get();
    check(clWaitForEvents(1, &event), "running a kernel");
    const cl_ulong taken = nanoseconds_at(event, CL_PROFILING_COMMAND_END) -
                           nanoseconds_at(event, CL_PROFILING_COMMAND_START);
    timing_.kernel_seconds += static_cast<double>(taken) * 1e-9;
  }
}

Timing Runtime::take_timing() {
  wait_for_kernels();
  return std::exchange(timing_, {});
}

}  // namespace systolic::gpu
