pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)

add_library(bench_harness STATIC harness.cpp)
target_link_libraries(bench_harness PUBLIC systolic::streams fmt::fmt PkgConfig::OpenBLAS)
systolic_warnings(bench_harness)

# systolic_benchmark(NAME library...) makes the program bench_NAME from NAME.cpp.
function(systolic_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE bench_harness ${ARGN})
  systolic_warnings(bench_${name})
endfunction()

find_package(OpenCL REQUIRED)
find_library(CLBLAST_LIBRARY clblast REQUIRED)
find_library(GRAPHBLAS_LIBRARY graphblas REQUIRED)
systolic_benchmark(opencl systolic::gpu OpenCL::OpenCL ${CLBLAST_LIBRARY} ${GRAPHBLAS_LIBRARY})
systolic_benchmark(gpu_standalone systolic::gpu OpenCL::OpenCL)
target_compile_definitions(bench_gpu_standalone PRIVATE KERNEL_FILES_ARE_EMBEDDED)
