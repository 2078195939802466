#pragma once

#include <nanobind/nanobind.h>

#include <string>

#include "base/settings.hpp"

namespace systolic::python {

/// Applies and settles a call's keywords, from the dictionary of texts that `_settings.py` makes.
/// One that is not among `settings` raises a TypeError that lists them.
void apply_keywords(std::string_view function, const nanobind::dict& texts, Settings settings);

/// A setting as a caller writes it.
std::string as_keyword(std::string_view name, std::string_view value);

}  // namespace systolic::python
