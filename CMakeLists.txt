cmake_minimum_required(VERSION 3.25)
project(systolic VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "A systolic-array simulator with real values, exact cycles and matching RTL")

option(SYSTOLIC_BUILD_TESTS "Build the tests" ON)
option(SYSTOLIC_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(SYSTOLIC_WERROR "Treat warnings as errors" OFF)
set(SYSTOLIC_SANITIZERS "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Library.cmake)
include(cmake/Embed.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Verilate.cmake)

# In dependency order; scripts/check-includes holds the sources to it.
add_subdirectory(matrix)
add_subdirectory(pe)
add_subdirectory(streams)
add_subdirectory(sim)
add_subdirectory(rtl)
add_subdirectory(gpu)
add_subdirectory(workloads)
add_subdirectory(report)
add_subdirectory(cli)

if(SYSTOLIC_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SYSTOLIC_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
