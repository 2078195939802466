systolic_library(report)
target_link_libraries(systolic_report PUBLIC systolic::workloads PRIVATE nlohmann_json::nlohmann_json)
# These only move data about, and nlohmann's templates are slow to optimise.
systolic_optimise(-O1 *.cpp page/*.cpp)
add_subdirectory(page)
