#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "matrix/formats/matrix_file.hpp"

namespace systolic::fuzz {

/// Each target defines this. Throwing an InputError is a fine answer; anything else is a finding.
void try_input(const std::string& bytes);

/// Aborts, which libFuzzer records, unless `holds`.
void require(bool holds, std::string_view what);

/// Two inputs in three get no options; the others get some that depend on their bytes.
TextOptions options_for(const std::string& bytes);

/// Reads the file in its own type and in one that depends on its bytes, and compares the two.
void check_readings(MatrixFile& file, const std::string& bytes);

}  // namespace systolic::fuzz

/// libFuzzer's name for the entry point.
extern "C" int LLVMFuzzerTestOneInput(  // NOLINT(readability-identifier-naming)
    const std::uint8_t* data, std::size_t size);
