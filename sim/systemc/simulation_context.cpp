#include "sim/systemc/simulation_context.hpp"

#include <cstdio>

// The SystemC library supplies a `main` that calls this. A program that ends up here has lost
// its own `main` to that one, and must not pass for a success.
extern "C" __attribute__((weak)) int sc_main(int /*argc*/, char** /*argv*/) {
  std::fputs("error: SystemC's main was linked in place of the program's\n", stderr);
  return 1;
}

namespace systolic {
namespace {

// Recursive, since a user's PE may run a simulation of its own.
std::recursive_mutex kernel_mutex;

}  // namespace

SimulationContext::Turn::Turn(SimulationContext& context)
    : lock_(kernel_mutex), previous_(sc_core::sc_get_curr_simcontext()) {
  if (!context.context_) context.context_ = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_curr_simcontext = context.context_.get();
}

SimulationContext::Turn::~Turn() { sc_core::sc_curr_simcontext = previous_; }

SimulationContext::~SimulationContext() {
  const Turn turn(*this);
  context_.reset();
}

}  // namespace systolic
