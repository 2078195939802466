#pragma once

#include "chip/memory_model.hpp"
#include "report/page/value_table.hpp"

namespace systolic::page {

/// The tiles and traffic of a whole product, and its first and last stages.
Json mapping_data(const MemoryModel& model);

}  // namespace systolic::page
