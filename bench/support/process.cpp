#include "bench/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <sstream>

#include "base/error.hpp"
#include "bench/harness.hpp"

namespace systolic::bench {

Usage run_program(const std::string& arguments, int rounds) {
  std::vector<std::string> words{SYSTOLIC_PROGRAM};
  std::istringstream stream(arguments);
  for (std::string word; stream >> word;) words.push_back(word);
  std::vector<char*> argv(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) argv[at] = words[at].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

  Usage least{0, HUGE_VAL};
  const Work run = [&] {
    pid_t child = 0;
    int status = 0;
    rusage usage{};
    if (posix_spawn(&child, argv[0], &actions, nullptr, argv.data(), environ) != 0 ||
        wait4(child, &status, 0, &usage) != child || status != 0) {
      throw RunError("the program failed on " + arguments);
    }
    least.peak_megabytes =
        std::min(least.peak_megabytes, static_cast<double>(usage.ru_maxrss) * 1024e-6);
  };
  least.seconds = best_seconds({run}, rounds).front();
  posix_spawn_file_actions_destroy(&actions);
  return least;
}

}  // namespace systolic::bench
