#include "rtl/ports.hpp"

#include <fmt/format.h>

#include <array>

#include "base/error.hpp"

namespace systolic::rtl {
namespace {

template <class Registers>
auto flags_of(Registers& pe) {
  return std::array{&pe.a_valid,       &pe.b_valid,     &pe.acc_present,  &pe.first,
                    &pe.last,          &pe.done,        &pe.shadow.valid, &pe.shadow.full,
                    &pe.transit.valid, &pe.transit.full};
}

}  // namespace

void check_dtype(DType dtype) {
  if (!is_float(dtype)) return;
  throw InputError(fmt::format(
      "the RTL has no {} arithmetic; use ‹dtype=bool›, int8, int16, int32 or int64, or the "
      "systemc and fast engines for floats",
      kDTypeNames[dtype]));
}

Widths::Widths(DType dtype, ArraySize array)
    : data(bit_width(dtype)),
      acc(bit_width(accumulator_dtype(dtype))),
      hops(static_cast<int>(std::bit_width(static_cast<Word>(array.rows - 1) | 1U))) {}

Word pack_flags(const PeRegisters& pe) {
  Word flags = 0;
  unsigned bit = 0;
  for (const bool* flag : flags_of(pe)) flags |= Word{*flag} << bit++;
  return flags;
}

void unpack_flags(Word flags, PeRegisters& pe) {
  unsigned bit = 0;
  for (bool* flag : flags_of(pe)) *flag = (flags >> bit++ & 1U) != 0;
}

EdgeInputs aligned_inputs(const EdgeStreams& streams, Index tick, const EdgeInputs& skewed) {
  const Schedule& schedule = streams.schedule();
  EdgeInputs aligned = skewed;
  for (Index row = 0; row < schedule.array().rows; ++row) {
    aligned.west[row] = streams.west(row, tick + row).link;
  }
  for (Index col = 0; col < schedule.array().cols; ++col) {
    const Index delay = schedule.mode().holds_operand() ? schedule.load_delay(col) : col;
    aligned.north[col] = streams.north(col, tick + delay).link;
    aligned.north[col].sum = skewed.north[col].sum;
    aligned.north[col].sum_present = skewed.north[col].sum_present;
  }
  return aligned;
}

}  // namespace systolic::rtl
