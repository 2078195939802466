#include "sim/trace/gtkw_writer.hpp"

#include <fmt/format.h>

#include "sim/trace/vcd_writer.hpp"

namespace systolic {
namespace {

// GTKWave's display flags.
constexpr unsigned kDecimal = 0x4;
constexpr unsigned kBinary = 0x8;
constexpr unsigned kRightJustified = 0x20;
constexpr unsigned kComment = 0x200;
constexpr unsigned kSigned = 0x400;
constexpr unsigned kAscii = 0x800;
constexpr unsigned kCollapsed = 0x1000;
constexpr unsigned kReal = 0x40000;
constexpr unsigned kClosed = 0x400000;
constexpr unsigned kGroupBegin = 0x800000;
constexpr unsigned kGroupEnd = 0x1000000;

// Beyond this many PEs, the groups start closed so that the list stays easy to scan.
constexpr Index kMostOpenGroups = 16;

void write_signal(OutputFile& file, std::string_view scope, const VcdSignal& signal) {
  unsigned flags = kRightJustified;
  if (signal.name == "phase") {
    flags |= kAscii;
  } else if (signal.is_real) {
    flags |= kReal;
  } else if (signal.bits == 1) {
    flags |= kBinary;
  } else {
    flags |= is_integer(signal.dtype) && signal.name != "hops" ? kSigned : kDecimal;
  }
  file.write(fmt::format("@{:x}\n{}.{}\n", flags, scope, signal.reference()));
}

}  // namespace

void write_gtkw(OutputFile& file, const std::filesystem::path& vcd, const EdgeStreams& streams,
                const TraceWindow& window, const std::vector<VcdSignal>& memory_signals) {
  // The format has no escapes: with a line break in the name, the user must name the dump.
  const std::string dump = vcd.filename().string();
  const std::string save = file.path().filename().string();
  if ((dump + save).find_first_of("\r\n") == std::string::npos) {
    // Given both names, GTKWave looks for the dump beside this file, wherever that is.
    file.write(fmt::format("[dumpfile] \"{}\"\n[savefile] \"{}\"\n", dump, save));
  }
  // The line that starts with a star sets the zoom, here to a dozen ticks or so, and no markers.
  file.write(fmt::format("[timestart] {}\n[size] 1400 900\n*-4.6 -1\n[treeopen] array.\n",
                         window.ticks.begin * kVcdTickTime));
  for (const VcdSignal& signal : vcd_clock_signals()) write_signal(file, "array", signal);
  for (const VcdSignal& signal : vcd_array_signals()) write_signal(file, "array", signal);

  for (const VcdSignal& signal : memory_signals) write_signal(file, "array", signal);
  const auto signals = vcd_pe_signals(streams.problem().semiring(), streams.schedule().mode());
  const bool closed = window.pes.size() > kMostOpenGroups;
  for (Index row = window.pes.rows.begin; row < window.pes.rows.end; ++row) {
    for (Index col = window.pes.cols.begin; col < window.pes.cols.end; ++col) {
      const std::string group = fmt::format("pe_{}_{}", row, col);
      file.write(
          fmt::format("@{:x}\n-{}\n", kComment | kGroupBegin | (closed ? kClosed : 0), group));
      for (const VcdSignal& signal : signals) write_signal(file, "array." + group, signal);
      file.write(fmt::format("@{:x}\n-{}\n",
                             kComment | kGroupEnd | (closed ? kClosed | kCollapsed : 0), group));
    }
  }
}

}  // namespace systolic
