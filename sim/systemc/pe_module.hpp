#pragma once

#include <ostream>
#include <string>
#include <systemc>

#include "sim/clocked/grid.hpp"

namespace systolic {

// SystemC wants these of anything that a signal carries. Waveforms come from sim/trace.
inline std::ostream& operator<<(std::ostream& out, const RowLink& link) {
  return out << link.operand;
}
inline std::ostream& operator<<(std::ostream& out, const ColumnLink& link) {
  return out << link.operand << ' ' << link.sum;
}
inline void sc_trace(sc_core::sc_trace_file* file, const RowLink& link, const std::string& name) {
  sc_core::sc_trace(file, link.operand, name + ".operand");
}
inline void sc_trace(sc_core::sc_trace_file* file, const ColumnLink& link,
                     const std::string& name) {
  sc_core::sc_trace(file, link.operand, name + ".operand");
  sc_core::sc_trace(file, link.sum, name + ".sum");
}

/// What all PEs of a grid are tied to, and the counters that they share.
struct PeWiring {
  PeMode mode;
  Semiring semiring;
  GridActivity activity;
};

/// One multiply-accumulate PE.
class PeModule : public sc_core::sc_module {
 public:
  sc_core::sc_in<bool> clk{"clk"};
  sc_core::sc_in<bool> stall{"stall"};  ///< Every register keeps its value.
  sc_core::sc_in<RowLink> west{"west"};
  sc_core::sc_in<ColumnLink> north{"north"};
  sc_core::sc_out<RowLink> east{"east"};
  sc_core::sc_out<ColumnLink> south{"south"};

  SC_HAS_PROCESS(PeModule);

  PeModule(const sc_core::sc_module_name& name, PeWiring& wiring)
      : sc_module(name), wiring_(wiring), registers_(reset_registers(wiring.semiring)) {
    SC_METHOD(on_clock);
    sensitive << clk.pos();
    dont_initialize();
    process_ = sc_core::sc_get_last_created_process_handle();
  }

  const PeRegisters& registers() const { return registers_; }
  /// A process that outlives its module joins a list that is searched for each one.
  void kill_process() { process_.kill(); }

 private:
  void on_clock() {
    if (stall.read()) return;
    if (registers_.will_multiply()) {
      count_product(wiring_.activity.products, wiring_.semiring, registers_.a, registers_.b);
    }
    clock_edge(registers_, west.read(), north.read(), wiring_.mode, wiring_.semiring);
    east.write(east_output(registers_, wiring_.mode));
    const ColumnLink link = south_output(registers_, wiring_.mode);
    south.write(link);
    wiring_.activity.any_sum_ready |= link.sum_ready;
  }

  PeWiring& wiring_;
  PeRegisters registers_;
  sc_core::sc_process_handle process_;
};

}  // namespace systolic
