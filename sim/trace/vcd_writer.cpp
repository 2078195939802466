#include "sim/trace/vcd_writer.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

namespace systolic {
namespace {

Word ascii_word(std::string_view name) {
  Word word = 0;
  for (const char letter : fmt::format("{:<7}", name))
    word = word << 8U | static_cast<Word>(letter);
  return word;
}

VcdDump start_dump(OutputFile& file, const EdgeStreams& streams, PeWindow window,
                   const std::vector<VcdSignal>& memory_signals) {
  const Semiring& semiring = streams.problem().semiring();
  const Schedule& schedule = streams.schedule();
  std::vector<Element> pes;
  for (Index row = window.rows.begin; row < window.rows.end; ++row) {
    for (Index col = window.cols.begin; col < window.cols.end; ++col) pes.push_back({row, col});
  }
  const std::string comment = fmt::format(
      "{} on {}, dataflow {}, array {}x{}", semiring.name(), kDTypeNames[semiring.dtype()],
      kDataflowNames[schedule.mode().dataflow], schedule.array().rows, schedule.array().cols);
  std::vector<VcdSignal> signals = vcd_pe_signals(semiring, schedule.mode());
  // One operand moves east; whatever else moves from PE to PE goes south.
  const bool b_moves_east = schedule.mode().dataflow == Dataflow::kInputStationary;
  for (VcdSignal& signal : signals) {
    if (signal.name == "transit" || signal.name == "b") signal.hop = window.cols.size();
    if (signal.name == (b_moves_east ? "b" : "a")) signal.hop = 1;
  }
  std::vector<VcdSignal> array_signals = vcd_array_signals();
  array_signals.insert(array_signals.end(), memory_signals.begin(), memory_signals.end());
  return {file, comment, std::move(array_signals), std::move(signals), pes};
}

/// The register whose change also makes register `at` change: its valid flag, or itself.
constexpr std::size_t guard_of(std::size_t at) {
  return kRegisters[at].valid_flag < 0 ? at : kRegisters[at].valid_flag;
}

constexpr bool is_valid(const RegisterWords& words, std::size_t at) {
  return guard_of(at) == at || words[guard_of(at)] != 0;
}

/// Unrolled, so that the words are never copied out of the registers.
template <class Write, std::size_t... At>
void write_changed(const PeRegisters& before, const PeRegisters& after, std::size_t in_use,
                   const Write& write, std::index_sequence<At...> /*registers*/) {
  const auto write_if_changed = [&](auto at) {
    const RegisterWords then = register_words(before);
    const RegisterWords now = register_words(after);
    if (now[at] != then[at] || now[guard_of(at)] != then[guard_of(at)]) {
      write(at, now[at], is_valid(now, at));
    }
  };
  ((At < in_use ? write_if_changed(std::integral_constant<std::size_t, At>{}) : void()), ...);
}

}  // namespace

std::vector<VcdSignal> vcd_array_signals() { return {{"fold", 64}, {"phase", 56}, {"stall", 1}}; }

std::vector<VcdSignal> vcd_pe_signals(const Semiring& semiring, PeMode mode) {
  std::vector<VcdSignal> signals;
  for (const RegisterInfo& info : std::span(kRegisters).first(registers_in_use(mode))) {
    VcdSignal& signal = signals.emplace_back(
        VcdSignal::of(std::string(info.name), register_encoding(info.kind, semiring, mode).dtype));
    if (info.kind == RegisterKind::kHops) signal.bits = kHopsBits;
  }
  return signals;
}

VcdWriter::VcdWriter(OutputFile& file, const EdgeStreams& streams, PeWindow window,
                     const std::vector<VcdSignal>& memory_signals)
    : schedule_(streams.schedule()),
      dump_(start_dump(file, streams, window, memory_signals)),
      array_values_(vcd_array_signals().size() + memory_signals.size()) {}

void VcdWriter::on_reset(const Snapshot& state) { on_tick(state, state); }

void VcdWriter::on_tick(const Snapshot& before, const Snapshot& after) {
  const Index step = after.schedule_tick();
  const std::array own{static_cast<Word>(schedule_.fold_at(step)),
                       ascii_word(kPhaseNames[schedule_.phase(step)]),
                       Word{after.stall_ticks > before.stall_ticks}};
  const auto rest = std::ranges::copy(own, array_values_.begin()).out;
  std::copy_n(after.memory_signals.begin(),
              std::min(array_values_.end() - rest, std::ssize(after.memory_signals)), rest);
  dump_.begin_tick(after.tick, array_values_);
  if (dump_.needs_all()) {
    write_all(after);
  } else {
    write_changes(before, after);
  }
  dump_.end_tick();
}

// With the sanitizers' checks in it, the flattened function takes minutes to compile.
#ifndef __SANITIZE_ADDRESS__
[[gnu::flatten]]
#endif
void VcdWriter::write_changes(const Snapshot& before, const Snapshot& after) {
  const std::size_t in_use = registers_in_use(schedule_.mode());
  const PeRegisters* const then = before.pes.data();
  const PeRegisters* const now = after.pes.data();
  for (Index pe = 0, count = std::ssize(after.pes); pe < count; ++pe) {
    dump_.change_pe(pe, [&](const auto& write) {
      write_changed(then[pe], now[pe], in_use, write,
                    std::make_index_sequence<kRegisters.size()>{});
    });
  }
}

void VcdWriter::write_all(const Snapshot& state) {
  for (Index pe = 0; pe < std::ssize(state.pes); ++pe) {
    const RegisterWords words = register_words(state.pes[pe]);
    dump_.change_pe(pe, [&](const auto& write) {
      for (std::size_t at = 0; at < registers_in_use(schedule_.mode()); ++at) {
        write(at, words[at], is_valid(words, at));
      }
    });
  }
}

}  // namespace systolic
