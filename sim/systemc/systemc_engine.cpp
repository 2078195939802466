#include "sim/systemc/systemc_engine.hpp"

#include <fmt/format.h>

#include <deque>
#include <utility>

#include "sim/clocked/clocked_engine.hpp"
#include "sim/systemc/pe_module.hpp"
#include "sim/systemc/simulation_context.hpp"

namespace systolic {
namespace {

template <class Link>
using Signal = sc_core::sc_signal<Link, sc_core::SC_UNCHECKED_WRITERS>;

/// SystemC finds an object to remove by searching its lists from the front, and fills the gap
/// with the last entry. With these made and removed first, and the rest removed newest first,
/// every search ends at once; otherwise teardown is quadratic.
struct Bookend : sc_core::sc_module {
  explicit Bookend(const sc_core::sc_module_name& name) : sc_module(name) {}
  Signal<RowLink> signal{"signal"};
};

// What the kernel adds after our objects comes to rest in these places, so there are spares.
constexpr int kBookends = 8;

/// A PE with the two links that it drives.
struct Site {
  Site(const std::string& name, PeWiring& wiring)
      : east((name + "_east").c_str()),
        south((name + "_south").c_str(),
              south_output(reset_registers(wiring.semiring), wiring.mode)),
        pe(name.c_str(), wiring) {
    pe.east(east);
    pe.south(south);
  }

  Signal<RowLink> east;
  Signal<ColumnLink> south;
  PeModule pe;
};

/// Everything that lives in the SystemC kernel.
class Netlist {
 public:
  Netlist(ArraySize array, PeWiring& wiring) : cols_(array.cols) {
    for (int index = 0; index < kBookends; ++index)
      bookends_.emplace_back(fmt::format("bookend_{}", index).c_str());
    for (Index row = 0; row < array.rows; ++row) {
      west_edge_.emplace_back(fmt::format("west_{}", row).c_str());
    }
    for (Index col = 0; col < array.cols; ++col) {
      north_edge_.emplace_back(fmt::format("north_{}", col).c_str());
    }

    for (Index row = 0; row < array.rows; ++row) {
      for (Index col = 0; col < array.cols; ++col) {
        sites_.push_back(std::make_unique<Site>(fmt::format("pe_{}_{}", row, col), wiring));
        PeModule& pe = sites_.back()->pe;
        pe.clk(clock_);
        pe.stall(stall_);
        pe.west(col == 0 ? west_edge_[row] : site(row, col - 1).east);
        pe.north(row == 0 ? north_edge_[col] : site(row - 1, col).south);
      }
    }
    // Finishes elaboration. SystemC would warn, on standard output, that nothing else happened.
    sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_,
                                            sc_core::SC_DO_NOTHING);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }

  ~Netlist() {
    // Oldest first, which is the quick way through the clock's list of listeners.
    for (const auto& site : sites_) site->pe.kill_process();
    bookends_.clear();
    while (!sites_.empty()) sites_.pop_back();
    while (!north_edge_.empty()) north_edge_.pop_back();
    while (!west_edge_.empty()) west_edge_.pop_back();
  }
  Netlist(const Netlist&) = delete;
  Netlist& operator=(const Netlist&) = delete;

  /// The inputs settle in the first half of the period, before the rising edge.
  void run_one_period(const EdgeInputs& inputs) {
    stall_.write(inputs.stall);
    for (Index row = 0; row < std::ssize(west_edge_); ++row)
      west_edge_[row].write(inputs.west[row]);
    for (Index col = 0; col < cols_; ++col) north_edge_[col].write(inputs.north[col]);
    sc_core::sc_start(clock_.period());
  }

  Site& site(Index row, Index col) const { return *sites_[row * cols_ + col]; }

 private:
  Index cols_;
  sc_core::sc_clock clock_{"clk", 10, sc_core::SC_NS, 0.5, 5, sc_core::SC_NS};
  Signal<bool> stall_{"stall"};
  std::deque<Signal<RowLink>> west_edge_;
  std::deque<Signal<ColumnLink>> north_edge_;
  std::deque<Bookend> bookends_;
  std::vector<std::unique_ptr<Site>> sites_;
};

class SystemcGrid final : public Grid {
 public:
  SystemcGrid(ArraySize array, PeMode mode, const Semiring& semiring)
      : wiring_{mode, semiring, {}} {
    const SimulationContext::Turn turn(context_);
    netlist_.emplace(array, wiring_);
  }
  ~SystemcGrid() override {
    const SimulationContext::Turn turn(context_);
    netlist_.reset();
  }
  SystemcGrid(const SystemcGrid&) = delete;
  SystemcGrid& operator=(const SystemcGrid&) = delete;

  GridActivity clock(const EdgeInputs& inputs) override {
    const SimulationContext::Turn turn(context_);
    netlist_->run_one_period(inputs);
    return std::exchange(wiring_.activity, {});
  }
  ColumnLink south(Index row, Index col) const override {
    return netlist_->site(row, col).south.read();
  }
  PeRegisters registers(Index row, Index col) const override {
    return netlist_->site(row, col).pe.registers();
  }

 private:
  PeWiring wiring_;
  SimulationContext context_;
  std::optional<Netlist> netlist_;
};

}  // namespace

std::unique_ptr<Grid> make_systemc_grid(ArraySize array, PeMode mode, const Semiring& semiring) {
  kSystemcLimit.check(array);
  return std::make_unique<SystemcGrid>(array, mode, semiring);
}

std::unique_ptr<Engine> make_systemc_engine(EdgeStreams streams, const EngineOptions& options) {
  auto grid = make_systemc_grid(streams.schedule().array(), streams.schedule().mode(),
                                streams.problem().semiring());
  return make_clocked_engine(kSystemcLimit.engine, std::move(streams), std::move(grid), options);
}

}  // namespace systolic
