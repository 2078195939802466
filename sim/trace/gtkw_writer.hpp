#pragma once

#include "base/output_file.hpp"
#include "sim/observer.hpp"
#include "sim/trace/vcd_signal.hpp"
#include "streams/edge_streams.hpp"

namespace systolic {

/// Writes a GTKWave save file that opens `vcd`, in the same folder, with the PEs grouped in order.
void write_gtkw(OutputFile& file, const std::filesystem::path& vcd, const EdgeStreams& streams,
                const TraceWindow& window, const std::vector<VcdSignal>& memory_signals = {});

}  // namespace systolic
