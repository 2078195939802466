# A project of its own, which scripts/fuzz builds with Clang: the parsers and nothing else.
# A target is NAME.cpp here, with its first inputs in seeds/NAME/ and, if it likes, words for
# libFuzzer in NAME.dict.
cmake_minimum_required(VERSION 3.25)
project(systolic_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
get_filename_component(root ../../.. ABSOLUTE)
find_package(fmt REQUIRED)
find_package(FastFloat REQUIRED)

include_directories(${root})
link_libraries(fmt::fmt FastFloat::fast_float)
add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
  -fsanitize=fuzzer,address,undefined)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB_RECURSE matrix_sources ${root}/matrix/*.cpp)
add_library(matrix STATIC ${matrix_sources})
add_library(support OBJECT support/checks.cpp support/cpu_limit.cpp)

file(GLOB targets *.cpp)
foreach(source IN LISTS targets)
  get_filename_component(name ${source} NAME_WE)
  # A line "// Needs: PATTERN..." in a target names the sources that it uses beyond matrix/.
  file(STRINGS ${source} patterns REGEX "^// Needs: ")
  string(REGEX MATCHALL "[^ ;]+\\.cpp" patterns "${patterns}")
  list(TRANSFORM patterns PREPEND ${root}/)
  file(GLOB needed ${source} ${patterns})
  add_executable(fuzz_${name} ${needed})
  target_link_libraries(fuzz_${name} PRIVATE support matrix)
endforeach()
