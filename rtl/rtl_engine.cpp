#include "rtl/rtl_engine.hpp"

#include <VPe1.h>
#include <VPe16.h>
#include <VPe16___024root.h>
#include <VPe1___024root.h>
#include <VPe32.h>
#include <VPe32___024root.h>
#include <VPe64.h>
#include <VPe64___024root.h>
#include <VPe8.h>
#include <VPe8___024root.h>

#include "rtl/ports.hpp"
#include "sim/clocked/clocked_engine.hpp"

// A model's eval() also drains a queue of $display messages, which the PE never sends, and that
// is a fifth of a tick's time. With the Verilator whose inner function is known, call that.
#if VERILATOR_VERSION_INTEGER == 5006000
#define SYSTOLIC_DIRECT_EVAL(Model)                                       \
  void Model##___024root___eval(Model##___024root* root);                 \
  static void evaluate(const Model& /*model*/, Model##___024root& root) { \
    Model##___024root___eval(&root);                                      \
  }
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
SYSTOLIC_DIRECT_EVAL(VPe1)
SYSTOLIC_DIRECT_EVAL(VPe8)
SYSTOLIC_DIRECT_EVAL(VPe16)
SYSTOLIC_DIRECT_EVAL(VPe32)
SYSTOLIC_DIRECT_EVAL(VPe64)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#else
template <class Model, class Root>
static void evaluate(Model& model, Root& /*root*/) {
  model.eval();
}
#endif

namespace systolic {
namespace {

// Links as hdl/systolic_pe_shell.sv packs them.
struct RowWires {
  Word data = 0;
  Word control = 0;
};

struct ColumnWires {
  Word data = 0;
  Word sum = 0;
  Word control = 0;
};

RowWires wires_of(const RowLink& link) {
  return {link.operand, Word{link.valid} | Word{link.first} << 1U | Word{link.last} << 2U};
}

ColumnWires wires_of(const ColumnLink& link) {
  return {link.operand, link.sum,
          Word{link.valid} | Word{link.load} << 1U | Word{link.sum_present} << 2U |
              Word{link.sum_ready} << 3U | Word{link.hops} << 4U};
}

ColumnLink link_of(const ColumnWires& wires) {
  const auto bit = [&](unsigned at) { return (wires.control >> at & 1U) != 0; };
  return {wires.data, wires.sum, static_cast<std::uint16_t>(wires.control >> 4U), bit(0), bit(1),
          bit(2),     bit(3)};
}

template <class Port>
void drive(Port& port, Word value) {
  port = static_cast<Port>(value);
}

template <class Model>
class VerilatedGrid final : public Grid {
 public:
  VerilatedGrid(ArraySize array, PeMode mode, const Semiring& semiring)
      : array_(array), semiring_(semiring) {
    constexpr Word kReset = 1U << 11U;
    const auto [add, mul] = semiring.operators();
    const Word setup = static_cast<Word>(add) | static_cast<Word>(mul) << 4U |
                       static_cast<Word>(mode.dataflow) << 8U | Word{mode.shifts_results()} << 10U;
    context_.threads(1);
    for (Index index = 0; index < array.pes(); ++index) {
      Model& pe = *pes_.emplace_back(std::make_unique<Model>(&context_, ""));
      roots_.push_back(pe.rootp);
      pe.toggle_i = 0;
      drive(pe.setup_i, setup | kReset);
      pe.eval();
      clock_pe(index, {}, {});
      drive(pe.setup_i, setup);
    }
  }

  /// From the south-east back, so that each PE sees its neighbours as they were before the edge.
  GridActivity clock(const EdgeInputs& inputs) override {
    if (inputs.stall) return clock_stalled(inputs);
    MacCounts products;
    Word all_controls = 0;
    const Index cols = array_.cols;
    for (Index row = array_.rows - 1, index = array_.pes() - 1; row >= 0; --row) {
      for (Index col = cols - 1; col >= 0; --col, --index) {
        constexpr unsigned kBothValid = 3;
        const Root& pe = *roots_[index];
        if ((pe.flags_o & kBothValid) == kBothValid) {
          count_product(products, semiring_, pe.a_o, pe.b_o);
        }
        clock_pe(index, col == 0 ? wires_of(inputs.west[row]) : east_of(index - 1),
                 row == 0 ? wires_of(inputs.north[col]) : south_of(index - cols));
        all_controls |= pe.south_control_o;
      }
    }
    return {products, link_of({0, 0, all_controls}).sum_ready};
  }

  ColumnLink south(Index row, Index col) const override {
    return link_of(south_of(row * array_.cols + col));
  }

  PeRegisters registers(Index row, Index col) const override {
    const Root& pe = *roots_[row * array_.cols + col];
    PeRegisters registers{pe.a_o,        pe.b_o,         pe.acc_o,
                          {pe.shadow_o}, {pe.transit_o}, south(row, col).hops};
    rtl::unpack_flags(pe.flags_o, registers);
    return registers;
  }

 private:
  // A model's own ports are references into its root; going there directly is quicker.
  using Root = std::remove_pointer_t<decltype(Model::rootp)>;

  RowWires east_of(Index index) const {
    return {roots_[index]->east_data_o, roots_[index]->east_control_o};
  }
  ColumnWires south_of(Index index) const {
    const Root& pe = *roots_[index];
    return {pe.south_data_o, pe.south_sum_o, pe.south_control_o};
  }

  GridActivity clock_stalled(const EdgeInputs& inputs) {
    constexpr Word kStall = 1U << 3U;
    for (Index index = array_.pes() - 1; index >= 0; --index) {
      const Index col = index % array_.cols;
      RowWires west = col == 0 ? wires_of(inputs.west[index / array_.cols]) : east_of(index - 1);
      west.control |= kStall;
      clock_pe(index, west,
               index < array_.cols ? wires_of(inputs.north[col]) : south_of(index - array_.cols));
    }
    return {};
  }

  void clock_pe(Index index, const RowWires& west, const ColumnWires& north) {
    Root& pe = *roots_[index];
    drive(pe.west_data_i, west.data);
    drive(pe.west_control_i, west.control);
    drive(pe.north_data_i, north.data);
    drive(pe.north_sum_i, north.sum);
    drive(pe.north_control_i, north.control);
    pe.toggle_i ^= 1U;
    evaluate(*pes_[index], pe);
  }

  ArraySize array_;
  Semiring semiring_;
  VerilatedContext context_;
  std::vector<std::unique_ptr<Model>> pes_;
  std::vector<Root*> roots_;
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
