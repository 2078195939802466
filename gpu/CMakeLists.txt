systolic_library(gpu)
systolic_embed(systolic_gpu systolic::gpu kernel_files
  kernels/add.cl
  kernels/blocked_cpu.cl
  kernels/blocked_gpu.cl
  kernels/dot.cl
  kernels/entries.cl
  kernels/inverse.cl
  kernels/multipass.cl
  kernels/naive.cl
  kernels/numbers.cl
  kernels/tiled16.cl
  kernels/vec4.cl)
target_link_libraries(systolic_gpu PUBLIC systolic::pe
  PRIVATE OpenCL::OpenCL Eigen3::Eigen nlohmann_json::nlohmann_json)
# The device does the work, so optimising the host code further would only slow the build.
target_compile_options(systolic_gpu PRIVATE $<$<CONFIG:Release>:-O1>)
