pkg_check_modules(OpenBLAS REQUIRED IMPORTED_TARGET openblas)
find_library(CLBLAST_LIBRARY clblast REQUIRED)
find_library(GRAPHBLAS_LIBRARY graphblas REQUIRED)

add_library(bench_harness STATIC harness.cpp)
target_link_libraries(bench_harness PUBLIC systolic::streams fmt::fmt PkgConfig::OpenBLAS)
systolic_warnings(bench_harness)

# systolic_benchmark(NAME library...) makes the program bench_NAME from NAME.cpp.
function(systolic_benchmark name)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE bench_harness ${ARGN})
  systolic_warnings(bench_${name})
endfunction()

systolic_benchmark(engines systolic::workloads)
systolic_benchmark(graphs systolic::workloads ${GRAPHBLAS_LIBRARY})
systolic_benchmark(program systolic::workloads)
add_dependencies(bench_program systolic-sim)
target_compile_definitions(bench_program PRIVATE SYSTOLIC_PROGRAM="$<TARGET_FILE:systolic-sim>")
systolic_benchmark(opencl systolic::gpu OpenCL::OpenCL ${CLBLAST_LIBRARY} ${GRAPHBLAS_LIBRARY})
systolic_benchmark(gpu_standalone systolic::gpu OpenCL::OpenCL)
target_compile_definitions(bench_gpu_standalone PRIVATE KERNEL_FILES_ARE_EMBEDDED)
