systolic_library(pe semiring.cpp)
target_link_libraries(systolic_pe PUBLIC systolic::matrix)
