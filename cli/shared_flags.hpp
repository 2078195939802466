#pragma once

// Flags that several commands take. Each group is defined once, so a flag means the same in all.

#include <filesystem>
#include <optional>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "workloads/operands.hpp"
#include "workloads/product.hpp"

namespace systolic::cli {

using Paths = std::vector<std::filesystem::path>;

/// The operands and their semiring.
class ProblemFlags {
 public:
  void add_to(Command& command);

  /// Throws an InputError unless the flags name two files or a whole random shape.
  ProblemSource source() const;
  /// The flags as given, for a command that takes A alone.
  const ProblemSource& unchecked() const { return source_; }
  Paths inputs() const;

 private:
  ProblemSource source_;
  std::optional<Index> m_;
  std::optional<Index> k_;
  std::optional<Index> n_;
};

/// A value may be a pair such as `yes,no`, the first for A and the second for B.
void add_text_flags(Command& command, TextOptions& a, TextOptions& b);
void add_dtype_flag(Command& command, std::optional<DType>& dtype);
void add_hardware_flags(Command& command, Hardware& hardware);
/// The hardware, the engine and the checks.
void add_machine_flags(Command& command, Machine& machine);
void add_threads_flag(Command& command, int& threads);
void add_quiet_flag(Command& command, Console& console);

bool parse_yes_or_no(std::string_view text);

}  // namespace systolic::cli
