find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_support OBJECT support/main.cpp support/helpers.cpp)
target_link_libraries(test_support PUBLIC systolic::streams GTest::gmock fmt::fmt rapidcheck)
# Tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(test_support PUBLIC -O0)
target_compile_definitions(test_support PUBLIC SYSTOLIC_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  POCL_CACHE="${CMAKE_CURRENT_BINARY_DIR}/pocl-cache")
systolic_warnings(test_support)

# systolic_tests(NAME SOURCES file... LIBRARIES target...) makes the program NAME_tests.
function(systolic_tests name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_tests ${ARG_SOURCES})
  target_link_libraries(${name}_tests PRIVATE test_support ${ARG_LIBRARIES})
  systolic_warnings(${name}_tests)
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)
endfunction()

add_library(engine_cases STATIC support/engine_cases.cpp)
target_link_libraries(engine_cases PUBLIC systolic::sim PRIVATE test_support)
systolic_warnings(engine_cases)

find_library(GRAPHBLAS_LIBRARY graphblas REQUIRED)

systolic_tests(matrix SOURCES
  matrix/formats_test.cpp matrix/numbers_test.cpp matrix/output_file_test.cpp matrix/text_test.cpp)
systolic_tests(pe SOURCES pe/semiring_test.cpp)
systolic_tests(streams SOURCES streams/schedule_test.cpp LIBRARIES engine_cases)
systolic_tests(sim
  SOURCES sim/checks_test.cpp sim/lockstep_test.cpp sim/products_test.cpp sim/traces_test.cpp
  LIBRARIES engine_cases systolic::workloads hwy::hwy nlohmann_json::nlohmann_json)
target_compile_definitions(sim_tests PRIVATE "${SYSTOLIC_SIMD_TARGETS}")
systolic_tests(memory
  SOURCES memory/laws_test.cpp memory/stalls_test.cpp memory/tick_by_tick.cpp
  LIBRARIES engine_cases systolic::workloads)
add_subdirectory(rtl)
systolic_tests(workloads
  SOURCES workloads/compare_test.cpp workloads/graph_test.cpp workloads/graphblas_test.cpp
    workloads/energy_test.cpp workloads/network_test.cpp workloads/sweep_test.cpp
  LIBRARIES engine_cases systolic::report ${GRAPHBLAS_LIBRARY})
systolic_tests(cli
  SOURCES cli/commands_test.cpp cli/memory_test.cpp cli/multiply_test.cpp cli/network_test.cpp
    cli/opencl_test.cpp
  LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(cli_tests systolic-sim)
target_compile_definitions(cli_tests PRIVATE SYSTOLIC_PROGRAM="$<TARGET_FILE:systolic-sim>")
add_subdirectory(gpu)
add_subdirectory(open)
add_subdirectory(page)
add_subdirectory(scalesim)
add_subdirectory(hardening)
