# Each example checks itself against a direct computation, and exits 1 if they differ.

function(systolic_example name library)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  systolic_warnings(${name})
  add_test(NAME examples.${name} COMMAND ${name})
endfunction()

systolic_example(band_product systolic::sim)
systolic_example(fir_filter systolic::sim)
systolic_example(log_sum_exp systolic::workloads)
systolic_example(odd_even_sort systolic::sim)
systolic_example(sobel_filter systolic::sim)
