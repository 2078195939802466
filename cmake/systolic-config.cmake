# find_package(systolic) gives systolic::systolic, and a target for each folder of headers.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(hwy)
find_dependency(OpenCL)
find_dependency(PkgConfig)
pkg_check_modules(SystemC QUIET IMPORTED_TARGET systemc)
if(NOT SystemC_FOUND)
  set(systolic_FOUND FALSE)
  set(systolic_NOT_FOUND_MESSAGE "pkg-config cannot find SystemC; on Debian, install libsystemc-dev")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/systolic-targets.cmake)
