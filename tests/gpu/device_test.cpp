#include <sys/resource.h>

#include <fstream>

#include "gpu/host/runtime.hpp"
#include "tests/gpu/support.hpp"

namespace systolic::test {
namespace {

using gpu::Device;
using gpu::DeviceKind;
using testing::AllOf;

std::vector<Device> three_devices() {
  return {{0, "Xeon 6", DeviceKind::kCpu, "Vendor Runtime 2"},
          {1, "pthread-haswell", DeviceKind::kCpu, "Portable Computing Language 3.1"},
          {2, "Example RTX 4090", DeviceKind::kGpu, "Example CUDA 550"}};
}

TEST(Devices, AreListedWithTheirLimits) {
  const auto devices = gpu::list_devices();
  ASSERT_FALSE(devices.empty());
  for (int index = 0; const Device& device : devices) {
    EXPECT_EQ(device.index, index++);
    EXPECT_NE(device.name, "");
    EXPECT_EQ(device.name.find('\0'), std::string::npos);
    EXPECT_GE(device.memory_bytes, device.max_buffer_bytes);
    EXPECT_GT(device.max_buffer_bytes, 0);
    EXPECT_GT(device.max_work_group, 0);
  }
  EXPECT_EQ(gpu::Context("pocl", "").device().kind, DeviceKind::kCpu);
}

TEST(Devices, TheDefaultIsAGpuThenPoclThenTheFirst) {
  const auto devices = three_devices();
  EXPECT_EQ(gpu::choose_device(devices, "").index, 2);
  EXPECT_EQ(gpu::choose_device(std::span(devices).first(2), "").index, 1);
  EXPECT_EQ(gpu::choose_device(std::span(devices).first(1), "").index, 0);
}

TEST(Devices, AreChosenByIndexOrPartOfAName) {
  const auto devices = three_devices();
  EXPECT_EQ(gpu::choose_device(devices, "0").index, 0);
  EXPECT_EQ(gpu::choose_device(devices, "HASWELL").index, 1);
  EXPECT_EQ(gpu::choose_device(devices, "pocl").index, 1);
  EXPECT_EQ(gpu::choose_device(devices, "4090").index, 2);
  for (const char* unknown : {"6", "radeon"}) {
    EXPECT_THAT(input_error_of([&] { gpu::choose_device(devices, unknown); }),
                AllOf(HasSubstr(unknown), HasSubstr("0: Xeon 6 (CPU"), HasSubstr("2: Example")));
  }
}

TEST(Devices, DefaultBlockingsStayWithinSmallLimits) {
  Device device{.name = "small", .kind = DeviceKind::kGpu, .driver = ""};
  device.local_memory_bytes = 8192;
  device.max_work_group = 64;
  for (const Index entry_bytes : {1, 4, 16}) {
    const gpu::Blocking blocking = gpu::default_blocking(device, {999, 999, 999}, entry_bytes);
    EXPECT_EQ(gpu::find_flaw(blocking), std::nullopt);
    EXPECT_EQ(gpu::find_exceeded_limit({gpu::Kernel::kBlocked, blocking}, device, entry_bytes),
              std::nullopt);
  }
  EXPECT_THAT(gpu::find_exceeded_limit({gpu::Kernel::kTiled16}, device, 4).value_or(""),
              HasSubstr("the device allows 64"));
  device.max_work_group = 256;
  EXPECT_THAT(gpu::find_exceeded_limit({gpu::Kernel::kTiled16}, device, 32).value_or(""),
              HasSubstr("16384 bytes of local memory"));
}

TEST(Faults, WithNoDriverTheMessageSaysWhatToInstall) {
  if (const ScratchFolder empty; !is_rerun()) {
    rerun_this_test(empty, "-u OCL_ICD_FILENAMES OCL_ICD_VENDORS=\"$PWD\"");
    return;
  }
  EXPECT_THAT(run_error_of([] { gpu::Context context("", ""); }),
              AllOf(HasSubstr("no OpenCL driver was found"), HasSubstr("pocl-opencl-icd")));
}

TEST(Faults, WithNoDeviceTheMessageSaysWhatToDo) {
  if (const ScratchFolder folder; !is_rerun()) {
    folder.write("pocl.icd", "libpocl.so.2\n");
    rerun_this_test(folder, R"(OCL_ICD_VENDORS="$PWD" POCL_CACHE_DIR="$PWD/pocl.icd/cache")");
    return;
  }
  EXPECT_THAT(run_error_of([] { gpu::list_devices(); }),
              AllOf(HasSubstr("offers a device"), HasSubstr("POCL_CACHE_DIR")));
}

TEST(Faults, ABuildFailureShowsTheDriversLog) {
  gpu::Runtime& runtime = shared_context().runtime();
  EXPECT_THAT(run_error_of([&] { runtime.program("kernel void broken() { no_such_name = 1; }"); }),
              AllOf(HasSubstr("could not build"), HasSubstr("no_such_name")));
}

TEST(Faults, ABufferBeyondTheDeviceIsAMessageAndTheContextGoesOn) {
  gpu::Runtime& runtime = shared_context().runtime();
  EXPECT_THAT(
      run_error_of([&] { runtime.buffer(gpu::Slot::kA, runtime.device().memory_bytes + 1); }),
      AllOf(HasSubstr("ran out of memory"), HasSubstr("‹chunk-bytes›")));
  expect_exact({3, 3, 3}, semiring_of("arithmetic"), {gpu::Kernel::kNaive});
}

TEST(Faults, ACpuDeviceThatRunsOutOfMemoryGivesAMessage) {
  if (const ScratchFolder folder; !is_rerun()) {
    rerun_this_test(folder, "ASAN_OPTIONS=allocator_may_return_null=1");
    return;
  }
  gpu::Context context("pocl", "");
  constexpr Index kBytes = Index{128} << 20;
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &before), 0);
  const rlimit tight{pages * sysconf(_SC_PAGESIZE) + kBytes / 2, before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  const std::string error = run_error_of([&] { context.runtime().buffer(gpu::Slot::kA, kBytes); });
  ASSERT_EQ(setrlimit(RLIMIT_AS, &before), 0);
  EXPECT_THAT(error, HasSubstr("ran out of memory"));
}

TEST(Faults, ADeviceWithoutFloat64SaysSo) {
  Device device = shared_context().device();
  device.has_float64 = false;
  EXPECT_THAT(run_error_of([&] { gpu::Runtime(device).require(DType::kFloat64); }),
              HasSubstr("cannot compute in float64"));
}

}  // namespace
}  // namespace systolic::test
