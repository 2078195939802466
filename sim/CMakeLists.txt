if(SYSTOLIC_WITH_OPEN_ARRAYS)
  systolic_library(sim)
else()
  systolic_library(sim WITHOUT open/)
endif()
target_link_libraries(systolic_sim
  PUBLIC systolic::chip
  PRIVATE Eigen3::Eigen hwy::hwy SystemC::systemc Threads::Threads)
target_compile_definitions(systolic_sim PRIVATE
  SC_CPLUSPLUS=${SYSTOLIC_SYSTEMC_STANDARD} "${SYSTOLIC_SIMD_TARGETS}")
# Packing a link's fields into vectors makes the loads that follow stall.
set_source_files_properties(systemc/systemc_engine.cpp PROPERTIES
  COMPILE_OPTIONS -fno-tree-vectorize)
# The SystemC library needs sc_main even in a program that never builds a grid.
target_link_options(systolic_sim INTERFACE LINKER:--undefined=sc_main)
