systolic_library(workloads
  compare.cpp
  engines.cpp
  opencl_setup.cpp
  operands.cpp
  product.cpp
  toolkit_job.cpp
  traces.cpp
  write_back.cpp
  graph/algorithms.cpp
  graph/graph.cpp
  graph/graph_job.cpp
  graph/product_series.cpp
  graph/routes.cpp
  network/layer.cpp)
target_link_libraries(systolic_workloads PUBLIC systolic::gpu systolic::sim PRIVATE systolic::rtl)
add_subdirectory(formats)
add_subdirectory(recording)
