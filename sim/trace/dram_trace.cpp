#include "sim/trace/dram_trace.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "base/real.hpp"

namespace systolic {

DramTraceWriter::DramTraceWriter(OutputFile& file) : file_(file) {
  file_.write("tick,op,matrix,address,bytes\n");
}

void DramTraceWriter::write(const DramAccess& access) {
  line_.clear();
  fmt::format_to(std::back_inserter(line_), FMT_COMPILE("{},{},{},{},{}\n"), access.tick,
                 access.is_write ? "write" : "read", kMatrixRoleNames[access.matrix],
                 access.address, access.bytes);
  file_.write(line_);
}

double estimate_dram_trace_bytes(const MemoryModel& model) {
  constexpr double kLineBytes = 28;
  if (!model.program()) return 0;
  const Index stages = model.program()->count();
  const Index samples = std::min<Index>(stages, 251);
  double lines = 0;
  for (Index sample = 0; sample < samples; ++sample) {
    const auto stage = static_cast<Index>(real(stages) / real(samples) * real(sample));
    for (const TileTransfer& transfer : model.program()->commands(stage).transfers) {
      lines += transfer.is_contiguous()
                   ? 1
                   : real(ceil_div(transfer.part.size(), transfer.tile.cols.size()));
    }
  }
  return lines / real(samples) * real(stages) * kLineBytes;
}

}  // namespace systolic
