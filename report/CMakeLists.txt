systolic_library(report
  comparison_table.cpp
  device_listings.cpp
  json_report.cpp
  listings.cpp
  network_records.cpp
  network_summary.cpp
  record.cpp
  summary.cpp
  summary_lines.cpp
  wording.cpp)
target_link_libraries(systolic_report PUBLIC systolic::workloads PRIVATE nlohmann_json::nlohmann_json)
add_subdirectory(page)
add_subdirectory(scalesim)
