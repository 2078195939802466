systolic_tests(scalesim
  LIBRARIES systolic::report nlohmann_json::nlohmann_json)
add_dependencies(scalesim_tests systolic-sim)
target_compile_definitions(scalesim_tests PRIVATE SYSTOLIC_PROGRAM="$<TARGET_FILE:systolic-sim>")
