#include "chip/energy.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/real.hpp"

namespace systolic {
namespace {

/// The mean, over the array rows that carry data, of how far down each is, counting from 1.
/// Tiles that end within a fold would lower it a little; that is left out.
double mean_depth(const Schedule& schedule) {
  const auto triangle = [](double rows) { return rows * (rows + 1) / 2; };
  const Index rows = schedule.array().rows;
  const Index used = schedule.extent().row;
  const Index full_folds = used / rows;
  return (real(full_folds) * triangle(real(rows)) + triangle(real(used % rows))) / real(used);
}

}  // namespace

double EnergyTable::sram_byte_at(std::optional<Index> size) const {
  if (sram_byte.empty()) throw InputError("the energy table has no price for SRAM");
  if (!size) return sram_byte.rbegin()->second;
  const auto above = sram_byte.lower_bound(*size);
  if (above == sram_byte.begin() || above == sram_byte.end()) {
    const auto [nearest, price] = above == sram_byte.end() ? *sram_byte.rbegin() : *above;
    return price * std::sqrt(real(*size) / real(nearest));
  }
  const auto below = std::prev(above);
  const double share = std::log(real(*size) / real(below->first)) /
                       std::log(real(above->first) / real(below->first));
  const double price = std::pow(below->second, 1 - share) * std::pow(above->second, share);
  // In single precision, so that the last bits of one maths library do not show in reports.
  return *size == above->first ? above->second : static_cast<float>(price);
}

Energy& Energy::operator+=(const Energy& other) {
  return *this = {macs + other.macs, registers + other.registers, sram + other.sram,
                  dram + other.dram};
}

RegisterMoves count_register_moves(const Schedule& schedule, const Counts& counts) {
  if (schedule.folds() == 0) return {};
  const bool streams_b = schedule.mode().dataflow == Dataflow::kInputStationary;
  const double west = real(streams_b ? counts.sram.b_reads : counts.sram.a_reads);
  const double north = real(streams_b ? counts.sram.a_reads : counts.sram.b_reads);
  const double results = real(counts.sram.c_writes);
  const double rows = real(schedule.array().rows);
  const double across = west * real(schedule.array().cols);
  if (schedule.mode().holds_operand()) {
    // A held operand sinks to its row's shadow register, and moves once more to be used.
    return {across + north * (mean_depth(schedule) + 1), results * rows};
  }
  // A shifted result enters its shadow register, then passes its own row and each one below.
  const double shifted = results * (1 + rows + 1 - mean_depth(schedule));
  return {across + north * rows,
          real(counts.macs.total) + (schedule.mode().shifts_results() ? shifted : 0)};
}

Energy estimate_energy(const EnergyTable& table, const Schedule& schedule, DType dtype,
                       const Counts& counts, const DramCounts& dram,
                       std::optional<Scratchpads> sram_bytes) {
  const double operand_bytes = real(byte_size(dtype));
  const double sum_bytes = real(byte_size(accumulator_dtype(dtype)));
  const double gated = real(counts.macs.with_zero_operand) * (1 - table.zero_operand_share);
  const RegisterMoves moves = count_register_moves(schedule, counts);
  const auto price_of = [&](Index Scratchpads::*pad) {
    return table.sram_byte_at(sram_bytes ? std::optional((*sram_bytes).*pad) : std::nullopt);
  };
  // What crosses the channel is also written to, or read from, a scratchpad.
  const double a_bytes = real(counts.sram.a_reads) * operand_bytes + real(dram.a_read_bytes);
  const double b_bytes = real(counts.sram.b_reads) * operand_bytes + real(dram.b_read_bytes);
  const double c_bytes = (real(counts.sram.c_writes) + real(counts.sram.c_reads)) * sum_bytes +
                         real(dram.c_write_bytes) + real(dram.c_read_bytes);
  return {(real(counts.macs.total) - gated) * table.mac.at(static_cast<std::size_t>(dtype)),
          (moves.operands * real(bit_width(dtype)) +
           moves.sums * real(bit_width(accumulator_dtype(dtype)))) /
              8 * table.register_byte,
          a_bytes * price_of(&Scratchpads::a) + b_bytes * price_of(&Scratchpads::b) +
              c_bytes * price_of(&Scratchpads::c),
          real(dram.total()) * table.dram_byte};
}

}  // namespace systolic
