systolic_library(pe laws.cpp semiring.cpp)
target_link_libraries(systolic_pe PUBLIC systolic::matrix)
