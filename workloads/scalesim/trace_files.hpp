#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "workloads/scalesim/layer_run.hpp"

namespace systolic::scalesim {

/// The six traces of a layer whose folder this is.
std::vector<std::filesystem::path> trace_paths(const std::filesystem::path& folder);

/// The space that they take at most; the truth is seldom a tenth less.
double trace_bytes(const LayerRun& run);

/// Streams them, and tells `wrote` of the bytes as it goes.
void write_traces(const LayerRun& run, const std::filesystem::path& folder,
                  const std::function<void(Index)>& wrote);

}  // namespace systolic::scalesim
