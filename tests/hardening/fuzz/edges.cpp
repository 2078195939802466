#include "matrix/formats/edge_list.hpp"
#include "tests/hardening/fuzz/support/checks.hpp"

void systolic::fuzz::try_input(const std::string& bytes) {
  LineReader lines(InputFile("input", bytes));
  resembles_edge_list(lines, options_for(bytes));
  check_readings(*open_edge_list(std::move(lines), options_for(bytes)), bytes);
}
