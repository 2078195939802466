systolic_tests(open SOURCES custom_semiring_test.cpp running_test.cpp wiring_test.cpp
  LIBRARIES engine_cases systolic::workloads)
