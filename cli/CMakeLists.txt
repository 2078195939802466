add_executable(systolic-sim
  command_line.cpp
  compare_command.cpp
  completion.cpp
  console.cpp
  gpu_command.cpp
  graph_command.cpp
  main.cpp
  manual_page.cpp
  multiply_command.cpp
  net_command.cpp
  network_flags.cpp
  outputs.cpp
  rtl_command.cpp
  scalesim_command.cpp
  semirings_command.cpp
  shared_flags.cpp
  shell_help_command.cpp
  streams_command.cpp
  sweep_command.cpp)
target_link_libraries(systolic-sim PRIVATE systolic::report systolic::rtl CLI11::CLI11 fmt::fmt)
target_compile_definitions(systolic-sim PRIVATE SYSTOLIC_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(systolic-sim PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(systolic-sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
systolic_warnings(systolic-sim)
