systolic_tests(formats SOURCES config_test.cpp layer_list_test.cpp LIBRARIES systolic::workloads)
