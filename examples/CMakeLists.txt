# Each example checks itself against a direct computation, and exits 1 if they differ.

foreach(name band_product fir_filter log_sum_exp odd_even_sort sobel_filter)
  systolic_user_program(${name} ${name}.cpp)
  add_test(NAME examples.${name} COMMAND ${name})
endforeach()
