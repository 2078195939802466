#pragma once

// The format of every waveform: a scope `array` with a clock and a tick count, and a scope for each
// PE, all with the same signals. It holds no date or engine name.

#include <array>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "matrix/matrix.hpp"
#include "matrix/output_file.hpp"

namespace systolic {

/// Time units (ns) in a tick. Tick t's rising edge is at t times this.
inline constexpr Index kVcdTickTime = 10;

/// How a signal appears in the waveform.
struct VcdSignal {
  std::string name;
  int bits = 1;
  bool is_real = false;
  DType dtype = DType::kBool;
  /// Its values pass from PE to PE, so the text of a real is worth remembering.
  bool travels = false;

  static VcdSignal of(std::string name, DType dtype);
  /// With its bit range, as viewers name it.
  std::string reference() const;
};

/// `clk` and `tick`.
std::vector<VcdSignal> vcd_clock_signals();

/// Spells values as VCD does, up to the signal's identifier.
class VcdSpelling {
 public:
  /// `write` may scribble on this many bytes.
  static constexpr std::size_t kRoom = 72;

  /// Returns the end of the text.
  char* write(char* out, const VcdSignal& signal, Word value, bool valid) {
    if (signal.bits == 1) {
      *out = valid ? static_cast<char>('0' + value) : 'x';
      return out + 1;
    }
    if (!valid) return signal.is_real ? copy(out, "rnan ") : copy(out, "bx ");
    return signal.is_real ? write_real(out, signal, value) : write_binary(out, signal.bits, value);
  }

 private:
  struct Remembered {
    Word bits = 0;
    std::array<char, 31> text{'r', '0', ' '};
    std::uint8_t length = 3;
  };

  static constexpr auto kByteDigits = [] {
    std::array<std::array<char, 8>, 256> bytes{};
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned bit = 0; bit < 8; ++bit)
        bytes[byte][7 - bit] = (byte >> bit & 1U) != 0 ? '1' : '0';
    }
    return bytes;
  }();

  static char* copy(char* out, std::string_view text) { return out + text.copy(out, text.size()); }

  /// Writes all of a signal's digits and keeps those that count, so no branch turns on the value.
  static char* write_binary(char* out, int bits, Word value) {
    const int zeros = std::countl_zero(value | 1U);
    value <<= zeros;
    *out++ = 'b';
    const auto write_bytes = [&](int first, int end) {
      for (int byte = first; byte < end; ++byte) {
        std::memcpy(out + Index{8} * byte, kByteDigits[value >> (56 - 8 * byte) & 0xFFU].data(), 8);
      }
    };
    write_bytes(0, 1);
    if (bits > 8) write_bytes(1, 4);
    if (bits > 32) write_bytes(4, 8);
    out += 64 - zeros;
    *out++ = ' ';
    return out;
  }

  char* write_real(char* out, const VcdSignal& signal, Word value);

  std::vector<Remembered> remembered_;
};

/// Streams a value change dump. For each tick: `begin_tick`, `change_pe` for each PE that changed,
/// and `end_tick`.
class VcdDump {
 public:
  /// `array_signals` follow the clock's. The PEs' scopes are named `pe_<row>_<col>`.
  VcdDump(OutputFile& file, std::string_view comment, std::vector<VcdSignal> array_signals,
          std::vector<VcdSignal> pe_signals, std::span<const Element> pes);

  /// Until the first tick has ended, every signal of every PE must be written.
  bool needs_all() const { return needs_all_; }

  /// `array_values` has a value for each of the array's signals; only changes are written.
  void begin_tick(Index tick, std::span<const Word> array_values);
  void end_tick();

  /// Calls `changes` with a function of a signal's number, its value and whether that is valid.
  template <class Changes>
  void change_pe(Index pe, const Changes& changes) {
    // In locals, as a store through `out` could otherwise change any member.
    char* out = end_;
    const Code scope = scope_codes_[pe + 1];
    const VcdSignal* const signals = pe_signals_.data();
    const Code* const codes = signal_codes_.data();
    changes([&](std::size_t signal, Word value, bool valid) {
      out = scope.write(codes[signal].write(spelling_.write(out, signals[signal], value, valid)));
    });
    end_ = out;
    if (end_ - buffer_.data() >= kFlushBytes) flush();
  }

 private:
  static constexpr Index kFlushBytes = Index{1} << 19;

  /// Part of an identifier, which is a signal's code and then its scope's.
  struct Code {
    std::array<char, 7> letters{};
    std::uint8_t length = 0;

    char* write(char* out) const {
      std::memcpy(out, this, sizeof(Code));
      return out + length;
    }
  };

  static Code code_for(Index number, Index largest);
  void declare(std::span<const VcdSignal> signals, Code scope);
  void change_array(std::size_t signal, Word value);
  void write_time(Index time, std::string_view suffix = {});
  void flush();

  OutputFile& file_;
  std::vector<VcdSignal> array_signals_;
  std::vector<VcdSignal> pe_signals_;
  std::vector<Code> signal_codes_;
  std::vector<Code> scope_codes_;  // The array's, then each PE's, with the line's end.
  std::vector<Word> array_values_;
  VcdSpelling spelling_;
  std::vector<char> buffer_;
  char* end_ = nullptr;
  Index tick_ = 0;
  bool needs_all_ = true;
};

}  // namespace systolic
