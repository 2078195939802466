#pragma once

#include <deque>
#include <ostream>
#include <systemc>

#include "sim/open/blueprint.hpp"
#include "sim/systemc/netlist.hpp"

namespace systolic::open_detail {

// SystemC wants these of anything that a signal carries.
inline std::ostream& operator<<(std::ostream& out, const Cell& cell) { return out << cell.word; }
inline void sc_trace(sc_core::sc_trace_file* file, const Cell& cell, const std::string& name) {
  sc_core::sc_trace(file, cell.word, name);
}

/// What all modules of an array are tied to.
struct ModuleContext {
  const Blueprint& blueprint;
  PeStore pes;
  Index tick = 0;
};

/// Runs a user's PE, and holds it to the rules of its ports.
class UserPeModule : public ClockedModule<UserPeModule> {
 public:
  UserPeModule(const sc_core::sc_module_name& name, Netlist& netlist, const ModuleContext& context,
               Index pe);

  void on_clock();

  std::vector<sc_core::sc_in<Cell>> inputs;
  std::vector<sc_core::sc_out<Cell>> outputs;

 private:
  void drive_outputs();
  void check_no_empty_read() const;
  void check_nothing_dropped() const;
  std::string place_of(const Member& member) const;

  const ModuleContext& context_;
  std::byte* pe_;
  Position at_;
};

/// All but the first tick of a link whose latency is more than 1.
class DelayModule : public ClockedModule<DelayModule> {
 public:
  DelayModule(const sc_core::sc_module_name& name, Netlist& netlist, const ModuleContext& context,
              Index latency)
      : ClockedModule(name, netlist), context_(context), latency_(latency) {}

  void on_clock();
  /// With their ticks of arrival.
  const std::deque<Timed<Word>>& values() const { return values_; }

  sc_core::sc_in<Cell> in{"in"};
  sc_core::sc_out<Cell> out{"out"};

 private:
  const ModuleContext& context_;
  Index latency_;
  std::deque<Timed<Word>> values_;
};

}  // namespace systolic::open_detail
