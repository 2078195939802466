systolic_library(streams convolution.cpp counts.cpp edge_streams.cpp hardware.cpp problem.cpp schedule.cpp)
target_link_libraries(systolic_streams PUBLIC systolic::pe)
