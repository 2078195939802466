#include "matrix/formats/matrix_file.hpp"
#include "tests/hardening/fuzz/support/checks.hpp"

void systolic::fuzz::try_input(const std::string& bytes) {
  check_readings(*open_matrix_file(InputFile("input", bytes), options_for(bytes)), bytes);
}
