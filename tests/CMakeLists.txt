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

# What the tests with the label `quick` need. scripts/test-newest runs those.
add_custom_target(quick_tests)

# systolic_tests(NAME [QUICK] LIBRARIES target...) makes the program NAME_tests of the sources in
# the folder NAME, unless SOURCES lists others.
function(systolic_tests name)
  cmake_parse_arguments(ARG "QUICK" "" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT ARG_SOURCES)
    set(folder ${PROJECT_SOURCE_DIR}/tests/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder})
    file(GLOB ARG_SOURCES ${folder}/*.cpp)
  endif()
  add_executable(${name}_tests ${ARG_SOURCES})
  target_link_libraries(${name}_tests PRIVATE test_support ${ARG_LIBRARIES})
  systolic_warnings(${name}_tests)
  set(properties TIMEOUT 600)
  if(ARG_QUICK)
    list(APPEND properties LABELS quick)
    add_dependencies(quick_tests ${name}_tests)
  endif()
  gtest_discover_tests(${name}_tests TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES ${properties})
endfunction()

add_library(engine_cases STATIC support/engine_cases.cpp support/mapping_cases.cpp)
target_link_libraries(engine_cases PUBLIC systolic::sim PRIVATE test_support)
systolic_warnings(engine_cases)

find_library(GRAPHBLAS_LIBRARY graphblas REQUIRED)

systolic_tests(matrix QUICK)
systolic_tests(pe QUICK)
systolic_tests(streams LIBRARIES engine_cases)
systolic_tests(sim QUICK
  LIBRARIES engine_cases systolic::workloads hwy::hwy nlohmann_json::nlohmann_json)
target_compile_definitions(sim_tests PRIVATE "${SYSTOLIC_SIMD_TARGETS}")
systolic_tests(memory LIBRARIES engine_cases systolic::workloads)
systolic_tests(mapping LIBRARIES engine_cases systolic::workloads)
add_subdirectory(rtl)
systolic_tests(workloads LIBRARIES engine_cases systolic::report ${GRAPHBLAS_LIBRARY})
systolic_tests(cli LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(cli_tests systolic-sim)
target_compile_definitions(cli_tests PRIVATE SYSTOLIC_PROGRAM="$<TARGET_FILE:systolic-sim>")
systolic_tests(lists LIBRARIES systolic::workloads)
add_subdirectory(gpu)
add_subdirectory(open)
add_subdirectory(page)
add_subdirectory(scalesim)
add_subdirectory(hardening)
add_subdirectory(released)
