systolic_library(report)
target_link_libraries(systolic_report PUBLIC systolic::workloads PRIVATE nlohmann_json::nlohmann_json)
add_subdirectory(page)
