#pragma once

// A run of SCALE-Sim, from its input files to its reports and traces. See docs/scalesim.md.

#include "matrix/output_file.hpp"
#include "sim/engine.hpp"
#include "workloads/formats/layer_list.hpp"

namespace systolic::scalesim {

/// The most rows that the reports may have. Each group of a layer is a row.
inline constexpr Index kMaxReportRows = 1'000'000;

struct Job {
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

/// `printed` gets SCALE-Sim's lines about each layer. Returns a summary for people. A fault in
/// the inputs is found before anything is written.
std::string run_job(const Job& job, OutputFile& printed, const Messages& messages = {},
                    const Progress& progress = nullptr);

}  // namespace systolic::scalesim
