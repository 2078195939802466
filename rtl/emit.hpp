#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "base/embedded_file.hpp"
#include "sim/engine.hpp"

namespace systolic::rtl {

/// The SystemVerilog, the test bench and its Makefile.
std::span<const EmbeddedFile> shipped_sources();

/// Throws the InputError that `emit` would for such a run.
void check_can_emit(const Schedule& schedule, DType dtype);

/// The files that `emit` writes into `folder`.
std::vector<std::filesystem::path> emitted_paths(const std::filesystem::path& folder);

/// Writes the design for this run's array, with stimulus and expected values for every tick as
/// the SystemC model has them. The folder is made if need be, and other files in it are kept.
/// After the run, the bench goes on to `corner_products`.
void emit(const EdgeStreams& streams, const std::filesystem::path& folder,
          const Progress& progress = nullptr);

}  // namespace systolic::rtl
