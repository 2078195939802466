systolic_library(sim)
target_link_libraries(systolic_sim
  PUBLIC systolic::chip
  PRIVATE Eigen3::Eigen hwy::hwy PkgConfig::SystemC Threads::Threads)
# Debian's SystemC is built as C++17, and checks that its users claim the same.
target_compile_definitions(systolic_sim PRIVATE SC_CPLUSPLUS=201703L "${SYSTOLIC_SIMD_TARGETS}")
# Packing a link's fields into vectors makes the loads that follow stall.
set_source_files_properties(systemc/systemc_engine.cpp PROPERTIES
  COMPILE_OPTIONS -fno-tree-vectorize)
# The SystemC library needs sc_main even in a program that never builds a grid.
target_link_options(systolic_sim INTERFACE LINKER:--undefined=sc_main)
