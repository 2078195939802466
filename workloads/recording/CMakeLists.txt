target_sources(systolic_workloads PRIVATE activity.cpp recording.cpp)
