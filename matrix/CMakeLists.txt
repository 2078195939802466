systolic_library(matrix)
target_link_libraries(systolic_matrix PUBLIC systolic::base PRIVATE FastFloat::fast_float)
