#pragma once

#include <string>

namespace systolic::bench {

struct Usage {
  double seconds = 0;  ///< On the harness's clock.
  double peak_megabytes = 0;
};

/// Runs the real program, with its output thrown away, and gives the least that it needed.
/// `arguments` are split at spaces. Throws a RunError if the program fails.
Usage run_program(const std::string& arguments, int rounds = 1);

}  // namespace systolic::bench
