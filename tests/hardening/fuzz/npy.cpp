#include "matrix/formats/npy.hpp"

#include "tests/hardening/fuzz/support/checks.hpp"

void systolic::fuzz::try_input(const std::string& bytes) {
  check_readings(*open_npy(InputFile("input", bytes)), bytes);
}
