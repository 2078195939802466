#include <gtest/gtest.h>

#include <cstdlib>

// Our own main, since SystemC's would otherwise be linked and run no test.
int main(int argc, char** argv) {
  setenv("RC_PARAMS", "seed=1", /*overwrite=*/0);
  setenv("POCL_CACHE_DIR", POCL_CACHE, /*overwrite=*/0);
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
