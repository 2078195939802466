# A project of its own, which scripts/check-threads builds: the fast engine under ThreadSanitizer,
# with nothing that it does not need.
cmake_minimum_required(VERSION 3.25)
project(systolic_threads LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
get_filename_component(root ../../.. ABSOLUTE)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)
find_package(hwy REQUIRED)

add_executable(threaded_runs threaded_runs.cpp)
set_target_properties(threaded_runs PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(folder matrix pe streams sim/fast sim/memory)
  file(GLOB sources ${root}/${folder}/*.cpp)
  string(MAKE_C_IDENTIFIER ${folder} group)
  target_sources(threaded_runs PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()
target_sources(threaded_runs PRIVATE ${root}/sim/engine.cpp ${root}/sim/parallel.cpp)

target_include_directories(threaded_runs PRIVATE ${root})
target_link_libraries(threaded_runs PRIVATE fmt::fmt FastFloat::fast_float hwy::hwy)
# Only the portable kernels are built: the sanitizer does not see masked vector stores.
target_compile_definitions(threaded_runs PRIVATE HWY_COMPILE_ONLY_STATIC)
target_compile_options(threaded_runs PRIVATE -Og -g1 -ffp-contract=off -fsanitize=thread)
target_link_options(threaded_runs PRIVATE -fsanitize=thread)
