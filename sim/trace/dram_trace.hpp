#pragma once

#include "base/output_file.hpp"
#include "chip/dram_accesses.hpp"

namespace systolic {

/// Streams a CSV with a line for each access.
class DramTraceWriter {
 public:
  explicit DramTraceWriter(OutputFile& file);

  void write(const DramAccess& access);

 private:
  OutputFile& file_;
  std::string line_;
};

/// Roughly, from a sample of the stages.
double estimate_dram_trace_bytes(const MemoryModel& model);

}  // namespace systolic
