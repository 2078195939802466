systolic_tests(gpu LIBRARIES systolic::gpu OpenCL::OpenCL)
