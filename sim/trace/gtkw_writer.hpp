#pragma once

#include "base/output_file.hpp"
#include "sim/observer.hpp"
#include "streams/edge_streams.hpp"

namespace systolic {

/// Writes a GTKWave save file that opens `vcd`, in the same folder, with the PEs grouped in order.
void write_gtkw(OutputFile& file, const std::filesystem::path& vcd, const EdgeStreams& streams,
                const TraceWindow& window);

}  // namespace systolic
