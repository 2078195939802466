// libFuzzer limits only wall time, which a busy machine would shorten. So scripts/fuzz limits
// processor time, and this turns its signal into the one on which libFuzzer ends in good order.

#include <csignal>

namespace {

[[maybe_unused]] const auto kEarlierHandler =
    std::signal(SIGXCPU, [](int /*number*/) { std::raise(SIGUSR1); });

}  // namespace
