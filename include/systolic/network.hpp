#pragma once

// Lists of layers, and what they cost.

#include "base/error.hpp"
#include "workloads/network/list/layer_list.hpp"
#include "workloads/network/network.hpp"
