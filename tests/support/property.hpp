#pragma once

// RapidCheck's header needs GoogleTest's first. The seed is 1 unless RC_PARAMS sets another.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
