#pragma once

// Arrays of your own PEs.

#include "sim/open/open_array.hpp"
