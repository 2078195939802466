#pragma once

// The built-in semirings, those of your own, and their laws.

#include "base/error.hpp"
#include "pe/custom_semiring.hpp"
#include "pe/laws.hpp"
