#pragma once

// The exceptions that the library throws, and where its notes and warnings go.

#include "base/error.hpp"
#include "base/messages.hpp"
