systolic_library(pe)
target_link_libraries(systolic_pe PUBLIC systolic::matrix)
