systolic_tests(gpu
  SOURCES
    chunk_test.cpp
    device_test.cpp
    oclgrind_test.cpp
    operator_test.cpp
    product_test.cpp
    support.cpp
    toolkit_test.cpp
    tuner_test.cpp
  LIBRARIES systolic::gpu OpenCL::OpenCL)
