systolic_library(streams)
target_link_libraries(systolic_streams PUBLIC systolic::pe)
