systolic_library(sim
  engine.cpp
  parallel.cpp
  simulation.cpp
  checks/direct_convolution.cpp
  checks/eigen_check.cpp
  checks/lockstep.cpp
  checks/overflow.cpp
  clocked/clocked_engine.cpp
  clocked/grid.cpp
  clocked/result_buffer.cpp
  fast/bit_multiplier.cpp
  fast/count_kernels.cpp
  fast/fast_engine.cpp
  fast/mac_counter.cpp
  fast/multiplier.cpp
  fast/narrow_multiplier.cpp
  fast/pass_kernels.cpp
  fast/register_view.cpp
  fast/run_kernels.cpp
  fast/running_sums.cpp
  fast/stepper.cpp
  fast/tile_kernels.cpp
  fast/tile_plan.cpp
  fast/wavefront.cpp
  systemc/netlist.cpp
  systemc/simulation_context.cpp
  systemc/systemc_engine.cpp
  trace/event_writer.cpp
  trace/gtkw_writer.cpp
  trace/terminal_drawing.cpp
  trace/trace_size.cpp
  trace/vcd_dump.cpp
  trace/vcd_signal.cpp
  trace/vcd_writer.cpp)
target_link_libraries(systolic_sim
  PUBLIC systolic::streams
  PRIVATE Eigen3::Eigen hwy::hwy PkgConfig::SystemC Threads::Threads)
# Debian's SystemC is built as C++17, and checks that its users claim the same.
target_compile_definitions(systolic_sim PRIVATE SC_CPLUSPLUS=201703L "${SYSTOLIC_SIMD_TARGETS}")
# Packing a link's fields into vectors makes the loads that follow stall.
set_source_files_properties(systemc/systemc_engine.cpp PROPERTIES
  COMPILE_OPTIONS -fno-tree-vectorize)
# The SystemC library needs sc_main even in a program that never builds a grid.
target_link_options(systolic_sim INTERFACE LINKER:--undefined=sc_main)
add_subdirectory(memory)
add_subdirectory(open)
