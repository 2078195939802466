# Gives the target SystemC::systemc, if SystemC has a CMake package or pkg-config knows it.
# This file is also installed, for find_package(systolic).

# SystemC enters its build folders in the user's registry, even those that were never built.
find_package(SystemCLanguage CONFIG QUIET NO_CMAKE_PACKAGE_REGISTRY)
if(NOT TARGET SystemC::systemc)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(SystemC QUIET IMPORTED_TARGET systemc)
  endif()
  if(SystemC_FOUND)
    add_library(SystemC::systemc INTERFACE IMPORTED)
    target_link_libraries(SystemC::systemc INTERFACE PkgConfig::SystemC)
  endif()
endif()
string(CONCAT SYSTOLIC_NO_SYSTEMC "SystemC was not found. On Debian, install libsystemc-dev and "
  "pkg-config; for a build of your own, add its prefix to CMAKE_PREFIX_PATH")
