#pragma once

// The commands and flags as plain data, and the texts that are made from it.

#include <string>
#include <vector>

namespace systolic::cli {

/// A flag, or an argument without one.
struct FlagEntry {
  std::vector<std::string> names;
  /// Empty for a flag that takes no value.
  std::string value_name;
  std::string help;
  std::string group;
  std::vector<std::string> choices;
  bool required = false;
};

struct CommandTree {
  std::string name;
  /// With the names before it: `systolic-sim gpu add`.
  std::string path;
  std::string description;
  std::string examples;
  std::vector<FlagEntry> flags = {};
  std::vector<FlagEntry> arguments = {};
  std::vector<CommandTree> commands = {};

  /// The flags' headings, in the order of their first use.
  std::vector<std::string> groups() const;

  /// This command, then those under it.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit(*this);
    for (const CommandTree& command : commands) command.for_each(visit);
  }
};

std::string help_text(const CommandTree& command);
std::string bash_completion(const CommandTree& program);
std::string zsh_completion(const CommandTree& program);
std::string fish_completion(const CommandTree& program);
/// In roff, for `man`.
std::string manual_page(const CommandTree& program);

}  // namespace systolic::cli
