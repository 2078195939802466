systolic_tests(formats SOURCES config_test.cpp layer_list_test.cpp LIBRARIES systolic::workloads)

systolic_tests(scalesim SOURCES command_test.cpp shell_help_test.cpp traces_test.cpp
  LIBRARIES systolic::report nlohmann_json::nlohmann_json)
add_dependencies(scalesim_tests systolic-sim)
target_compile_definitions(scalesim_tests PRIVATE SYSTOLIC_PROGRAM="$<TARGET_FILE:systolic-sim>")
