#include "rtl/rtl_engine.hpp"

#include <VPe1.h>
#include <VPe16.h>
#include <VPe32.h>
#include <VPe64.h>
#include <VPe8.h>

#include "rtl/ports.hpp"
#include "sim/clocked/clocked_engine.hpp"

namespace systolic {
namespace {

template <class Port, class Value>
void drive(Port& port, Value value) {
  port = static_cast<Port>(value);
}

template <class Model>
class VerilatedGrid final : public Grid {
 public:
  VerilatedGrid(ArraySize array, PeMode mode, const Semiring& semiring)
      : array_(array), semiring_(semiring) {
    context_.threads(1);
    for (Index index = 0; index < array.pes(); ++index) {
      Model& pe = *pes_.emplace_back(std::make_unique<Model>(&context_, ""));
      drive(pe.add_i, semiring.operators().add);
      drive(pe.mul_i, semiring.operators().mul);
      drive(pe.dataflow_i, mode.dataflow);
      drive(pe.shift_i, mode.shifts_results());
      pe.stall_i = 0;
      pe.rst_i = 1;
      pulse(pe);
      pe.rst_i = 0;
    }
  }

  /// From the south-east back, so that each PE sees its neighbours as they were before the edge.
  MacCounts clock(const EdgeInputs& inputs) override {
    MacCounts products;
    for (Index row = array_.rows - 1; row >= 0; --row) {
      for (Index col = array_.cols - 1; col >= 0; --col) {
        Model& pe = at(row, col);
        constexpr unsigned kBothValid = 3;
        if ((pe.flags_o & kBothValid) == kBothValid)
          count_product(products, semiring_, pe.a_o, pe.b_o);
        drive_west(pe, col == 0 ? inputs.west[row] : east_of(at(row, col - 1)));
        drive_north(pe, row == 0 ? inputs.north[col] : south_of(at(row - 1, col)));
        pulse(pe);
      }
    }
    return products;
  }

  ColumnLink south(Index row, Index col) const override { return south_of(at(row, col)); }

  PeRegisters registers(Index row, Index col) const override {
    const Model& pe = at(row, col);
    PeRegisters registers{pe.a_o, pe.b_o, pe.acc_o, {pe.shadow_o}, {pe.transit_o}, pe.south_hops_o};
    rtl::unpack_flags(pe.flags_o, registers);
    return registers;
  }

 private:
  Model& at(Index row, Index col) const { return *pes_[row * array_.cols + col]; }

  static void pulse(Model& pe) {
    pe.clk_i = 0;
    pe.eval();
    pe.clk_i = 1;
    pe.eval();
  }

  static RowLink east_of(const Model& pe) {
    return {pe.east_data_o, pe.east_valid_o != 0, pe.east_first_o != 0, pe.east_last_o != 0};
  }

  static ColumnLink south_of(const Model& pe) {
    return {pe.south_data_o,       pe.south_sum_o,       pe.south_hops_o,
            pe.south_valid_o != 0, pe.south_load_o != 0, pe.south_present_o != 0,
            pe.south_ready_o != 0};
  }

  static void drive_west(Model& pe, const RowLink& link) {
    drive(pe.west_data_i, link.operand);
    drive(pe.west_valid_i, link.valid);
    drive(pe.west_first_i, link.first);
    drive(pe.west_last_i, link.last);
  }

  static void drive_north(Model& pe, const ColumnLink& link) {
    drive(pe.north_data_i, link.operand);
    drive(pe.north_valid_i, link.valid);
    drive(pe.north_load_i, link.load);
    drive(pe.north_hops_i, link.hops);
    drive(pe.north_sum_i, link.sum);
    drive(pe.north_present_i, link.sum_present);
    drive(pe.north_ready_i, link.sum_ready);
  }

  ArraySize array_;
  Semiring semiring_;
  VerilatedContext context_;
  std::vector<std::unique_ptr<Model>> pes_;
};

std::unique_ptr<Grid> make_grid(ArraySize array, PeMode mode, const Semiring& semiring) {
  rtl::check_dtype(semiring.dtype());
  kRtlLimit.check(array);
  const int width = bit_width(semiring.dtype());
  if (width == 1) return std::make_unique<VerilatedGrid<VPe1>>(array, mode, semiring);
  if (width == 8) return std::make_unique<VerilatedGrid<VPe8>>(array, mode, semiring);
  if (width == 16) return std::make_unique<VerilatedGrid<VPe16>>(array, mode, semiring);
  if (width == 32) return std::make_unique<VerilatedGrid<VPe32>>(array, mode, semiring);
  return std::make_unique<VerilatedGrid<VPe64>>(array, mode, semiring);
}

}  // namespace

std::unique_ptr<Engine> make_rtl_engine(EdgeStreams streams, const EngineOptions& options) {
  auto grid = make_grid(streams.schedule().array(), streams.schedule().mode(),
                        streams.problem().semiring());
  return make_clocked_engine(kRtlLimit.engine, std::move(streams), std::move(grid), options);
}

}  // namespace systolic
