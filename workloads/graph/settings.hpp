#pragma once

#include "base/settings.hpp"
#include "workloads/graph/run_graph.hpp"

namespace systolic {

/// For any graph, and the machine.
Settings graph_settings(GraphOptions& job, const Messages& messages);
/// For one that is read from a text file.
Settings graph_file_settings(GraphSource& graph, const Messages& messages);

}  // namespace systolic
