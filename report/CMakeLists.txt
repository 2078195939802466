systolic_library(report json_report.cpp listings.cpp summary.cpp)
target_link_libraries(systolic_report PUBLIC systolic::workloads PRIVATE nlohmann_json::nlohmann_json)
