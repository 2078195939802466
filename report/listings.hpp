#pragma once

#include <string>

#include "base/output_file.hpp"
#include "streams/edge_streams.hpp"

namespace systolic {

/// Throws the InputError that `write_streams` would.
void check_streams_fit(const Schedule& schedule);
/// A line for each edge port with its value at every tick, padded with the semiring's zero.
void write_streams(OutputFile& file, const EdgeStreams& streams);

/// The well-known semirings, and the operators from which any other is made.
std::string list_semirings();

/// One semiring's operators, zero, use and laws.
std::string describe_semiring(const Semiring& semiring);

}  // namespace systolic
