#pragma once

// A run of SCALE-Sim, from its input files to its reports and traces. See docs/scalesim.md.

#include "base/output_file.hpp"
#include "base/progress.hpp"
#include "workloads/network/list/layer_list.hpp"

namespace systolic::scalesim {

/// The most rows that the reports may have. Each group of a layer is a row.
inline constexpr Index kMaxReportRows = 1'000'000;

struct ScalesimOptions {
  std::filesystem::path config = "./configs/scale.cfg";
  /// A path or a shipped network. Without it, the one that the config names.
  std::optional<std::string> topology = std::nullopt;
  LayerListOptions list = {};
  /// The run's own folder, named by the config, is made in it.
  std::filesystem::path folder = "./results";
  bool write_traces = true;
  /// Larger traces are skipped, with a warning.
  Index trace_limit_gib = 8;
};

struct ScalesimResult {
  ArraySize array;
  Dataflow dataflow = Dataflow::kOutputStationary;
  /// Totals over the rows of the reports.
  Index rows = 0;
  Index cycles = 0;
  Index stall_cycles = 0;
  bool wrote_traces = false;
  std::filesystem::path folder;
};

/// `printed` gets SCALE-Sim's lines about each layer. A fault in the inputs is found before
/// anything is written.
ScalesimResult run_scalesim(const ScalesimOptions& job, OutputFile& printed,
                            const Messages& messages = {}, const Progress& progress = nullptr);

}  // namespace systolic::scalesim
