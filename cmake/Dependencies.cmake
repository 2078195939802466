# What the program needs. scripts/packages.txt names the Debian packages.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
pkg_check_modules(SystemC REQUIRED IMPORTED_TARGET systemc)

# SSSE3 would add build time for no CPU in use; the others have no fixed vector size.
set(SYSTOLIC_SIMD_TARGETS
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
