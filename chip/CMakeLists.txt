systolic_library(chip)
target_link_libraries(systolic_chip PUBLIC systolic::streams)
systolic_optimise(-O1 config/*.cpp)
