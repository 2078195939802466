#pragma once

#include <memory>
#include <mutex>
#include <systemc>

namespace systolic {

/// A SystemC kernel of one's own. SystemC has one global context, which cannot be elaborated
/// twice; swapping in a private one lets many simulations share a process.
class SimulationContext {
 public:
  /// While it lives, SystemC's calls go to this context, and other threads wait.
  class Turn {
   public:
    explicit Turn(SimulationContext& context);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;

   private:
    std::scoped_lock<std::recursive_mutex> lock_;
    sc_core::sc_simcontext* previous_;
  };

  SimulationContext() = default;
  ~SimulationContext();
  SimulationContext(const SimulationContext&) = delete;
  SimulationContext& operator=(const SimulationContext&) = delete;

 private:
  std::unique_ptr<sc_core::sc_simcontext> context_;
};

}  // namespace systolic
