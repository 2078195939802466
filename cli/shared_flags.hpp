#pragma once

// Flags that several commands take. Each group is defined once, so a flag means the same in all.

#include <filesystem>
#include <map>
#include <optional>

#include "chip/config/settings.hpp"
#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "workloads/product/operands.hpp"
#include "workloads/product/product.hpp"

namespace systolic::cli {

using Paths = std::vector<std::filesystem::path>;

/// The operands and their semiring.
class ProblemFlags {
 public:
  void add_to(Command& command);
  /// Files only, in ordinary arithmetic.
  void add_files_to(Command& command, bool with_b);

  /// Throws an InputError unless the flags name two files or a whole random shape.
  ProblemSource source() const;

  Paths inputs() const;
  /// For any further text files: the third entry of a text flag.
  const TextOptions& other_text() const { return other_text_; }

 private:
  void add_path_flags(Command& command, bool with_b, bool required);

  ProblemSource source_;
  TextOptions other_text_;
  std::size_t files_needed_ = 2;
  std::optional<Index> m_;
  std::optional<Index> k_;
  std::optional<Index> n_;
};

/// A value may be a list such as `yes,no`, with an entry for each of `files`.
void add_text_flags(Command& command, const std::vector<TextOptions*>& files);
void add_semiring_flag(Command& command, OperatorPair& operators);
void add_dtype_flag(Command& command, std::optional<DType>& dtype);
void add_seed_flag(Command& command, std::uint64_t& seed);

/// How a command differs from the others in one hardware flag.
struct FlagVariant {
  std::string value_name;
  std::string help;
  Command::Handler handler = nullptr;  ///< Null keeps the usual one.
};

/// The array alone.
void add_array_flags(Command& command, Machine& machine);
/// The array, its memory, clock and energy table. `variants` go by the setting's name.
void add_hardware_flags(Command& command, Machine& machine,
                        const std::map<std::string_view, FlagVariant>& variants = {});
void add_engine_flags(Command& command, Machine& machine);
/// Those two.
void add_machine_flags(Command& command, Machine& machine);
void add_threads_flag(Command& command, int& threads);
void add_device_flag(Command& command, OpenclSetup& opencl);
void add_chunk_flag(Command& command, OpenclSetup& opencl);
void add_slice_flag(Command& command, OpenclSetup& opencl);
/// Those three, and the choice of kernel.
void add_opencl_flags(Command& command, OpenclSetup& opencl);
void add_quiet_flag(Command& command, Console& console);

}  // namespace systolic::cli
