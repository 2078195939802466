target_sources(systolic_report PRIVATE
  dram_stream.cpp
  edge.cpp
  job.cpp
  layer_run.cpp
  quirks.cpp
  reports.cpp
  timeline.cpp
  trace_files.cpp)
