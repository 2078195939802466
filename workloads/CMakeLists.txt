systolic_library(workloads
  engines.cpp
  operands.cpp
  product.cpp
  traces.cpp
  write_back.cpp
  graph/algorithms.cpp
  graph/graph.cpp
  graph/graph_job.cpp
  graph/product_series.cpp
  graph/routes.cpp)
target_link_libraries(systolic_workloads PUBLIC systolic::sim PRIVATE systolic::rtl)
