systolic_library(matrix
  dtype.cpp
  matrix.cpp
  names.cpp
  number_format.cpp
  number_parse.cpp
  output_file.cpp
  random_matrix.cpp
  formats/cells.cpp
  formats/input_file.cpp
  formats/line_reader.cpp
  formats/matrix_file.cpp
  formats/matrix_market.cpp
  formats/npy.cpp
  formats/text_layout.cpp
  formats/text_matrix.cpp)
target_link_libraries(systolic_matrix PRIVATE FastFloat::fast_float)
