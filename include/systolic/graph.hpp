#pragma once

// Graph algorithms as semiring products.

#include "base/error.hpp"
#include "workloads/graph/run_graph.hpp"
