#include "sim/trace/vcd_writer.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "matrix/number_format.hpp"

namespace systolic {
namespace {

enum ArraySignal { kClock, kTick, kFold, kPhase, kStall };

constexpr std::array<VcdSignal, 5> kArraySignals{
    {{"clk", 1}, {"tick", 64}, {"fold", 64}, {"phase", 56}, {"stall", 1}}};

void append_id(std::string& text, Index id) {
  // From '%' on, since some readers trip over an identifier that starts with '#' or '$'.
  constexpr Index kLetters = '~' - '%' + 1;
  do {
    text += static_cast<char>('%' + id % kLetters);
    id /= kLetters;
  } while (id > 0);
}

void append_binary(std::string& text, Word value) {
  static constexpr auto kBytes = [] {
    std::array<std::array<char, 8>, 256> bytes{};
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned bit = 0; bit < 8; ++bit)
        bytes[byte][7 - bit] = (byte >> bit & 1U) != 0 ? '1' : '0';
    }
    return bytes;
  }();
  std::array<char, 64> digits;
  const auto length = static_cast<std::size_t>(std::bit_width(value | 1U));
  for (std::size_t byte = 0; 8 * byte < length; ++byte) {
    std::memcpy(&digits[56 - 8 * byte], kBytes[value >> (8 * byte) & 0xFFU].data(), 8);
  }
  text.append(&digits[64 - length], length);
}

Word ascii_word(std::string_view name) {
  Word word = 0;
  for (const char letter : fmt::format("{:<7}", name))
    word = word << 8U | static_cast<Word>(letter);
  return word;
}

}  // namespace

std::string VcdSignal::reference() const {
  return is_real || bits == 1 ? std::string(name) : fmt::format("{}[{}:0]", name, bits - 1);
}

std::span<const VcdSignal> vcd_array_signals() { return kArraySignals; }

std::vector<VcdSignal> vcd_pe_signals(const Semiring& semiring, PeMode mode) {
  std::vector<VcdSignal> signals;
  for (const RegisterInfo& info : std::span(kRegisters).first(registers_in_use(mode))) {
    const DType dtype = register_encoding(info.kind, semiring, mode).dtype;
    const int bits = info.kind == RegisterKind::kHops ? kHopsBits : bit_width(dtype);
    signals.push_back({info.name, is_float(dtype) ? 64 : bits, is_float(dtype), dtype});
  }
  return signals;
}

void append_vcd_value(std::string& text, const VcdSignal& signal, Word value, bool valid) {
  if (signal.is_real) {
    // As a double, which is how readers parse it, so that it is the same value to the last bit.
    const double real = valid ? to_double(value, {signal.dtype}) : std::nan("");
    text += 'r';
    append_number(text, to_word(real), {DType::kFloat64});
    text += ' ';
  } else if (signal.bits == 1) {
    text += valid ? static_cast<char>('0' + value) : 'x';
  } else if (valid) {
    text += 'b';
    append_binary(text, value);
    text += ' ';
  } else {
    text += "bx ";
  }
}

VcdWriter::VcdWriter(OutputFile& file, const EdgeStreams& streams, PeWindow window)
    : file_(file),
      schedule_(streams.schedule()),
      pe_signals_(vcd_pe_signals(streams.problem().semiring(), schedule_.mode())) {
  write_header(streams.problem().semiring(), window);
}

void VcdWriter::write_header(const Semiring& semiring, PeWindow window) {
  text_ = fmt::format(
      "$comment {} on {}, dataflow {}, array {}x{} $end\n"
      "$timescale 1ns $end\n$scope module array $end\n",
      semiring.name(), kDTypeNames[semiring.dtype()], kDataflowNames[schedule_.mode().dataflow],
      schedule_.array().rows, schedule_.array().cols);
  Index id = 0;
  for (const VcdSignal& signal : kArraySignals) declare(signal, id++);
  for (Index row = window.rows.begin; row < window.rows.end; ++row) {
    for (Index col = window.cols.begin; col < window.cols.end; ++col) {
      text_ += fmt::format("$scope module pe_{}_{} $end\n", row, col);
      for (const VcdSignal& signal : pe_signals_) declare(signal, id++);
      text_ += "$upscope $end\n";
      flush_if_large();
    }
  }
  text_ += "$upscope $end\n$enddefinitions $end\n";
  file_.write(std::exchange(text_, {}));
}

void VcdWriter::declare(const VcdSignal& signal, Index id) {
  text_ += fmt::format("$var {} {} ", signal.is_real ? "real" : "wire", signal.bits);
  append_id(text_, id);
  const std::string range = signal.reference().substr(signal.name.size());
  text_ += fmt::format(" {}{}{} $end\n", signal.name, range.empty() ? "" : " ", range);
}

void VcdWriter::on_reset(const Snapshot& state) { write_state(nullptr, state, false); }

void VcdWriter::on_tick(const Snapshot& before, const Snapshot& after) {
  write_state(started_ ? &before : nullptr, after, after.stall_ticks > before.stall_ticks);
}

void VcdWriter::write_state(const Snapshot* before, const Snapshot& state, bool stalled) {
  const Index tick = state.tick;
  const Index step = state.schedule_tick();
  const bool dumps_all = before == nullptr;
  text_ += fmt::format("#{}\n{}", tick * kVcdTickTime, dumps_all ? "$dumpvars\n" : "");
  const auto write_array_signal = [&](ArraySignal signal, Word value) {
    write_change(kArraySignals[signal], signal, value);
  };
  write_array_signal(kClock, tick == 0 ? 0 : 1);
  write_array_signal(kTick, tick);
  if (dumps_all || schedule_.fold_at(step) != schedule_.fold_at(before->schedule_tick())) {
    write_array_signal(kFold, schedule_.fold_at(step));
  }
  if (dumps_all || schedule_.phase(step) != schedule_.phase(before->schedule_tick())) {
    write_array_signal(kPhase, ascii_word(kPhaseNames[schedule_.phase(step)]));
  }
  if (dumps_all || stalled != stalled_) write_array_signal(kStall, stalled ? 1 : 0);
  stalled_ = stalled;
  for (Index index = 0; index < std::ssize(state.pes); ++index) {
    write_pe(index, dumps_all ? nullptr : &before->pes[index], state.pes[index]);
  }
  if (dumps_all) text_ += "$end\n";
  if (tick > 0) {
    text_ += fmt::format("#{}\n", tick * kVcdTickTime + kVcdTickTime / 2);
    write_array_signal(kClock, 0);
  }
  file_.write(text_);
  text_.clear();
  started_ = true;
}

void VcdWriter::write_pe(Index index, const PeRegisters* before, const PeRegisters& pe) {
  if (before != nullptr && *before == pe) return;
  const RegisterWords now = register_words(pe);
  const RegisterWords then = before != nullptr ? register_words(*before) : now;
  const Index count = std::ssize(pe_signals_);
  for (Index at = 0; at < count; ++at) {
    const int flag = kRegisters[at].valid_flag;
    const bool changed = now[at] != then[at] || (flag >= 0 && now[flag] != then[flag]);
    if (!changed && before != nullptr) continue;
    write_change(pe_signals_[at], std::ssize(kArraySignals) + index * count + at, now[at],
                 flag < 0 || now[flag] != 0);
  }
  flush_if_large();
}

void VcdWriter::write_change(const VcdSignal& signal, Index id, Word value, bool valid) {
  append_vcd_value(text_, signal, value, valid);
  append_id(text_, id);
  text_ += '\n';
}

void VcdWriter::flush_if_large() {
  if (text_.size() < std::size_t{1} << 20U) return;
  file_.write(text_);
  text_.clear();
}

}  // namespace systolic
