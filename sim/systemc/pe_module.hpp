#pragma once

#include <ostream>
#include <string>
#include <systemc>

#include "sim/clocked/grid.hpp"
#include "sim/systemc/netlist.hpp"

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
class PeModule : public ClockedModule<PeModule> {
 public:
  PeModule(const sc_core::sc_module_name& name, Netlist& netlist, PeWiring& wiring)
      : ClockedModule(name, netlist),
        wiring_(wiring),
        registers_(reset_registers(wiring.semiring)) {}

  const PeRegisters& registers() const { return registers_; }
  const ColumnLink& south_link() const { return south_->read(); }

  void on_clock() {
    if (stall_->read()) return;
    if (registers_.will_multiply()) {
      count_product(wiring_.activity.products, wiring_.semiring, registers_.a, registers_.b);
    }
    clock_edge(registers_, west_->read(), north_->read(), wiring_.mode, wiring_.semiring);
    east_->write_from([&] { return east_output(registers_, wiring_.mode); });
    const ColumnLink& link =
        south_->write_from([&] { return south_output(registers_, wiring_.mode); });
    wiring_.activity.any_sum_ready |= link.sum_ready;
  }

 private:
  /// Going through a port costs a cache line and a virtual call, so each is followed just once.
  void end_of_elaboration() override {
    stall_ = &signal_at<bool>(stall);
    west_ = &signal_at<RowLink>(west);
    north_ = &signal_at<ColumnLink>(north);
    east_ = &signal_at<RowLink>(east);
    south_ = &signal_at<ColumnLink>(south);
  }

  PeWiring& wiring_;
  const Signal<bool>* stall_ = nullptr;
  const Signal<RowLink>* west_ = nullptr;
  const Signal<ColumnLink>* north_ = nullptr;
  Signal<RowLink>* east_ = nullptr;
  Signal<ColumnLink>* south_ = nullptr;
  PeRegisters registers_;

 public:
  sc_core::sc_in<bool> stall{"stall"};  ///< Every register keeps its value.
  sc_core::sc_in<RowLink> west{"west"};
  sc_core::sc_in<ColumnLink> north{"north"};
  sc_core::sc_out<RowLink> east{"east"};
  sc_core::sc_out<ColumnLink> south{"south"};
};

}  // namespace systolic
