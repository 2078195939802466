#pragma once

#include <string>
#include <vector>

#include "matrix/output_file.hpp"
#include "pe/register_table.hpp"
#include "sim/observer.hpp"
#include "streams/edge_streams.hpp"

namespace systolic {

/// Time units (ns) in a tick. Tick t's rising edge is at t times this.
inline constexpr Index kVcdTickTime = 10;

/// How a signal appears in the waveform.
struct VcdSignal {
  std::string_view name;
  int bits = 1;
  bool is_real = false;
  DType dtype = DType::kBool;

  /// With its bit range, as viewers name it.
  std::string reference() const;
};

/// `clk`, `tick`, `fold`, `phase`, which is the phase's name in ASCII, and `stall`.
std::span<const VcdSignal> vcd_array_signals();
/// One for each of `kRegisters` that the mode uses.
std::vector<VcdSignal> vcd_pe_signals(const Semiring& semiring, PeMode mode);

/// Appends a value as VCD writes it, up to the signal's identifier.
void append_vcd_value(std::string& text, const VcdSignal& signal, Word value, bool valid);

/// Streams a value change dump. It holds no date or engine name, so all engines write the same.
class VcdWriter final : public Observer {
 public:
  VcdWriter(OutputFile& file, const EdgeStreams& streams, PeWindow window);

  void on_reset(const Snapshot& state) override;
  void on_tick(const Snapshot& before, const Snapshot& after) override;

 private:
  void write_header(const Semiring& semiring, PeWindow window);
  void declare(const VcdSignal& signal, Index id);
  void write_state(const Snapshot* before, const Snapshot& state, bool stalled);
  void write_pe(Index index, const PeRegisters* before, const PeRegisters& pe);
  void write_change(const VcdSignal& signal, Index id, Word value, bool valid = true);
  void flush_if_large();

  OutputFile& file_;
  Schedule schedule_;
  std::vector<VcdSignal> pe_signals_;
  std::string text_;
  bool started_ = false;
  bool stalled_ = false;
};

}  // namespace systolic
