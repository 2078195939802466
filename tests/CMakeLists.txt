find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(test_support OBJECT support/main.cpp support/helpers.cpp)
target_link_libraries(test_support PUBLIC systolic::streams GTest::gmock fmt::fmt rapidcheck)
# Tests spend their time in the library, so optimising them would only slow the build.
target_compile_options(test_support PUBLIC -O0)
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

add_subdirectory(gpu)
