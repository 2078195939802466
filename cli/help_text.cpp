#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/command_tree.hpp"

namespace systolic::cli {
namespace {

constexpr std::size_t kHelpColumn = 30;
constexpr std::size_t kHelpWidth = 100 - kHelpColumn;

/// The term, and its help wrapped in a column beside it.
std::string help_row(const std::string& term, std::string_view help) {
  std::string text = "  " + term;
  text += text.size() < kHelpColumn ? std::string(kHelpColumn - text.size(), ' ')
                                    : "\n" + std::string(kHelpColumn, ' ');
  while (help.size() > kHelpWidth) {
    const std::size_t space = help.rfind(' ', kHelpWidth);
    if (space == std::string_view::npos) break;
    text += fmt::format("{}\n{:{}}", help.substr(0, space), "", kHelpColumn);
    help.remove_prefix(space + 1);
  }
  return fmt::format("{}{}\n", text, help);
}

std::string help_row(const FlagEntry& entry) {
  std::string term = fmt::format("{}", fmt::join(entry.names, ","));
  if (!entry.value_name.empty()) term += " " + entry.value_name;
  return help_row(entry.required ? term + " REQUIRED" : term, entry.help);
}

}  // namespace

std::vector<std::string> CommandTree::groups() const {
  std::vector<std::string> found;
  for (const FlagEntry& flag : flags) {
    if (std::ranges::find(found, flag.group) == found.end()) found.push_back(flag.group);
  }
  return found;
}

std::string help_text(const CommandTree& command) {
  std::string text = fmt::format("{}\nUsage: {} [OPTIONS]", command.description, command.path);
  for (const FlagEntry& argument : command.arguments) {
    text += fmt::format(fmt::runtime(argument.required ? " {}" : " [{}]"), argument.names.front());
  }
  text += command.commands.empty() ? "\n" : " [COMMAND]\n";

  if (!command.arguments.empty()) text += "\nPositionals:\n";
  for (const FlagEntry& argument : command.arguments) text += help_row(argument);
  for (const std::string& group : command.groups()) {
    text += fmt::format("\n{}:\n", group);
    for (const FlagEntry& flag : command.flags) {
      if (flag.group == group) text += help_row(flag);
    }
  }
  if (!command.commands.empty()) text += "\nCommands:\n";
  for (const CommandTree& inner : command.commands) text += help_row(inner.name, inner.description);
  if (!command.examples.empty()) text += fmt::format("\nExamples:\n{}\n", command.examples);
  return text;
}

}  // namespace systolic::cli
