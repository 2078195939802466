#pragma once

// A network on many designs.

#include "base/error.hpp"
#include "workloads/network/list/layer_list.hpp"
#include "workloads/sweep/sweep.hpp"
