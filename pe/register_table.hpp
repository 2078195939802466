#pragma once

// A PE's registers by name, for everything that walks them: waveforms, lockstep, test benches.

#include <array>
#include <string_view>

#include "pe/pe.hpp"

namespace systolic {

enum class RegisterKind { kFlag, kHops, kOperand, kSum, kStaged };

inline constexpr int kHopsBits = 16;

struct RegisterInfo {
  std::string_view name;
  RegisterKind kind;
  /// The position of the flag that says whether this register has a value, or -1.
  int valid_flag = -1;
};

inline constexpr std::array<RegisterInfo, 16> kRegisters{{
    {"a", RegisterKind::kOperand, 1},
    {"a_valid", RegisterKind::kFlag},
    {"b", RegisterKind::kOperand, 3},
    {"b_valid", RegisterKind::kFlag},
    {"acc", RegisterKind::kSum},
    {"acc_present", RegisterKind::kFlag},
    {"first", RegisterKind::kFlag},
    {"last", RegisterKind::kFlag},
    {"done", RegisterKind::kFlag},
    {"shadow", RegisterKind::kStaged, 10},
    {"shadow_valid", RegisterKind::kFlag},
    {"shadow_full", RegisterKind::kFlag},
    {"transit", RegisterKind::kStaged, 13},
    {"transit_valid", RegisterKind::kFlag},
    {"transit_full", RegisterKind::kFlag},
    {"hops", RegisterKind::kHops},
}};

using RegisterWords = std::array<Word, kRegisters.size()>;

/// In the order of `kRegisters`.
inline RegisterWords register_words(const PeRegisters& pe) {
  return {pe.a,
          Word{pe.a_valid},
          pe.b,
          Word{pe.b_valid},
          pe.acc,
          Word{pe.acc_present},
          Word{pe.first},
          Word{pe.last},
          Word{pe.done},
          pe.shadow.value,
          Word{pe.shadow.valid},
          Word{pe.shadow.full},
          pe.transit.value,
          Word{pe.transit.valid},
          Word{pe.transit.full},
          Word{pe.hops}};
}

/// How many of `kRegisters`, from the front, ever change in a mode.
constexpr std::size_t registers_in_use(PeMode mode) {
  if (mode.dataflow != Dataflow::kOutputStationary) return kRegisters.size();
  return mode.readout == Readout::kShift ? kRegisters.size() - 1 : 9;
}

inline Encoding register_encoding(RegisterKind kind, const Semiring& semiring, PeMode mode) {
  if (kind == RegisterKind::kFlag) return {DType::kBool};
  if (kind == RegisterKind::kHops) return {DType::kInt32};
  const bool holds_operand =
      kind == RegisterKind::kOperand || (kind == RegisterKind::kStaged && mode.holds_operand());
  return holds_operand ? semiring.operand_encoding() : semiring.sum_encoding();
}

}  // namespace systolic
