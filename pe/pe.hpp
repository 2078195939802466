#pragma once

// The processing element (PE): its links, its registers and what one clock edge does to them.
// rtl/hdl/systolic_pe.sv is the same machine, signal for signal. docs/timing.md explains it.

#include <cstdint>

#include "pe/semiring.hpp"

namespace systolic {

/// What stays in the PE: the output C, the weights B, or the input A.
enum class Dataflow : std::uint8_t { kOutputStationary, kWeightStationary, kInputStationary };
inline constexpr EnumNames<Dataflow, 3> kDataflowNames{"dataflow", {"os", "ws", "is"}};

/// How results leave an output-stationary array.
enum class Readout : std::uint8_t { kParallel, kShift };
inline constexpr EnumNames<Readout, 2> kReadoutNames{"readout", {"parallel", "shift"}};

/// The configuration inputs of a PE, constant through a run.
struct PeMode {
  Dataflow dataflow = Dataflow::kOutputStationary;
  Readout readout = Readout::kParallel;

  /// An operand is loaded and held, and partial sums flow south.
  bool holds_operand() const { return dataflow != Dataflow::kOutputStationary; }
  bool shifts_results() const { return readout == Readout::kShift; }
};

/// West to east: the streamed operand, and the control that travels with it.
struct RowLink {
  Word operand = 0;
  bool valid = false;
  bool first = false;  ///< A fold starts: restart the sum, or swap in the next held operand.
  bool last = false;   ///< The PE's work on a sum ends with this operand.

  bool operator==(const RowLink&) const = default;
};

/// North to south: the other operand, and sums.
struct ColumnLink {
  Word operand = 0;
  Word sum = 0;
  std::uint16_t hops = 0;  ///< Rows that an operand being loaded has yet to pass.
  bool valid = false;
  bool load = false;         ///< `operand` is on its way to a shadow register.
  bool sum_present = false;  ///< Some product has reached `sum`.
  bool sum_ready = false;    ///< `sum` is a finished or partial result.

  bool operator==(const ColumnLink&) const = default;
};

/// A register for a value on its way into or out of the array.
struct Staged {
  Word value = 0;
  bool full = false;   ///< Holds an entry, which may be padding or absent.
  bool valid = false;  ///< That entry has a value.

  bool operator==(const Staged&) const = default;
};

/// Every register of one PE. `a` is always from A and the left operand of the multiply.
struct PeRegisters {
  Word a = 0;
  Word b = 0;
  Word acc = 0;
  Staged shadow;   ///< The next held operand, or a result waiting to be shifted out.
  Staged transit;  ///< An operand or a result passing south.
  std::uint16_t hops = 0;
  bool a_valid = false;
  bool b_valid = false;
  bool first = false;
  bool last = false;
  bool acc_present = false;
  bool done = false;  ///< The last edge finished this PE's work on `acc`.

  /// The next edge makes a product.
  bool will_multiply() const { return a_valid && b_valid; }
  bool operator==(const PeRegisters&) const = default;
};

inline PeRegisters reset_registers(const Semiring& semiring) {
  PeRegisters registers;
  registers.acc = semiring.zero();
  return registers;
}

inline RowLink east_output(const PeRegisters& pe, PeMode mode) {
  if (mode.dataflow == Dataflow::kInputStationary) return {pe.b, pe.b_valid, pe.first, pe.last};
  return {pe.a, pe.a_valid, pe.first, pe.last};
}

inline ColumnLink south_output(const PeRegisters& pe, PeMode mode) {
  const bool loads = mode.holds_operand();
  const bool shifts = mode.shifts_results();
  return {.operand = loads ? pe.transit.value : pe.b,
          .sum = shifts ? pe.transit.value : pe.acc,
          .hops = pe.hops,
          .valid = loads ? pe.transit.valid : pe.b_valid,
          .load = loads && pe.transit.full,
          .sum_present = shifts ? pe.transit.valid : pe.acc_present,
          .sum_ready = shifts ? pe.transit.full : pe.done};
}

namespace detail {

inline void accumulate(PeRegisters& next, const PeRegisters& pe, const ColumnLink& north,
                       PeMode mode, const Semiring& semiring) {
  if (mode.holds_operand()) {
    next.acc = north.sum;
    next.acc_present = north.sum_present;
  } else if (pe.first) {
    next.acc = semiring.zero();
    next.acc_present = false;
  }
  if (pe.will_multiply()) {
    next.acc = semiring.add(next.acc, semiring.multiply(pe.a, pe.b));
    next.acc_present = true;
  }
  next.done = pe.last;
}

inline void latch_operands(PeRegisters& next, const PeRegisters& pe, const RowLink& west,
                           const ColumnLink& north, PeMode mode) {
  const bool swaps = mode.holds_operand() && west.first;
  if (mode.dataflow == Dataflow::kInputStationary) {
    next.b = west.operand;
    next.b_valid = west.valid;
    next.a = swaps ? pe.shadow.value : pe.a;
    next.a_valid = swaps ? pe.shadow.valid : pe.a_valid;
  } else {
    next.a = west.operand;
    next.a_valid = west.valid;
    next.b = !mode.holds_operand() ? north.operand : swaps ? pe.shadow.value : pe.b;
    next.b_valid = !mode.holds_operand() ? north.valid : swaps ? pe.shadow.valid : pe.b_valid;
  }
  next.first = west.first;
  next.last = west.last;
  if (swaps) next.shadow = {};
}

/// An operand being loaded stops in the row where its count of hops runs out.
inline void pass_load(PeRegisters& next, const ColumnLink& north) {
  const Staged arriving{north.operand, true, north.valid};
  const bool passes = north.load && north.hops != 0;
  next.transit = passes ? arriving : Staged{};
  next.hops = passes ? static_cast<std::uint16_t>(north.hops - 1) : 0;
  if (north.load && !passes) next.shadow = arriving;
}

/// Results from the north go first; a PE's own follows in the first gap.
inline void pass_results(PeRegisters& next, const PeRegisters& pe, const ColumnLink& north) {
  if (north.sum_ready) {
    next.transit = {north.sum, true, north.sum_present};
  } else {
    next.transit = pe.shadow;
    next.shadow = {};
  }
  if (pe.last) next.shadow = {next.acc, true, next.acc_present};
}

}  // namespace detail

/// One clock edge, in place.
inline void clock_edge(PeRegisters& registers, const RowLink& west, const ColumnLink& north,
                       PeMode mode, const Semiring& semiring) {
  const PeRegisters before = registers;
  detail::accumulate(registers, before, north, mode, semiring);
  detail::latch_operands(registers, before, west, north, mode);
  if (mode.holds_operand()) {
    detail::pass_load(registers, north);
  } else if (mode.shifts_results()) {
    detail::pass_results(registers, before, north);
  }
}

}  // namespace systolic
