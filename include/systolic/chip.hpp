#pragma once

// The modelled accelerator, how to run it, and the files that describe it.

#include "base/error.hpp"
#include "chip/chip.hpp"
#include "chip/config/config.hpp"
#include "chip/dram_accesses.hpp"
#include "chip/memory_model.hpp"
#include "chip/planner.hpp"
#include "workloads/run/machine.hpp"
