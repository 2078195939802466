#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/command_tree.hpp"

namespace systolic::cli {
namespace {

constexpr std::string_view kBashScript = R"script(_systolic_sim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD - 1]}}
  local command={program} index flags='' words='' files='' chosen='' match
  # The shell parts --flag=value into three words.
  [[ $word != = ]] || word=''
  [[ $flag != = ]] || flag=${{COMP_WORDS[COMP_CWORD - 2]}}
  for ((index = 1; index < COMP_CWORD; ++index)); do
    case "$command ${{COMP_WORDS[index]}}" in
{steps}    esac
  done
  case "$command $flag" in
{values}    *)
      case $command in
{commands}      esac
      [[ -z $chosen ]] || words=''
      [[ $word != -* ]] || words=$flags
      ;;
  esac
  COMPREPLY=()
  while IFS= read -r match; do
    [[ -z $match ]] || COMPREPLY+=("$match")
  done < <(compgen -W "$words" -- "$word"; [[ -z $files ]] || compgen -f -- "$word")
}}
)script";

/// Where a value with choices may also be a path, as a network's may.
bool may_be_file(const FlagEntry& entry) {
  return entry.value_name == "FILE" || entry.value_name == "FOLDER" || entry.value_name == "LAYERS";
}

/// What may follow the command without a flag, other than a file.
std::vector<std::string> bare_words(const CommandTree& command) {
  std::vector<std::string> words;
  for (const CommandTree& inner : command.commands) words.push_back(inner.name);
  if (!command.arguments.empty()) words = command.arguments.front().choices;
  return words;
}

std::string bash_pattern(const CommandTree& command, const std::vector<std::string>& words) {
  return fmt::format("'{} {}'", command.path, fmt::join(words, "' | '" + command.path + " "));
}

std::string bash_offer(const std::vector<std::string>& words, bool with_files) {
  return fmt::format("words='{}'{}", fmt::join(words, " "),
                     with_files && !words.empty() ? " files=1" : "");
}

std::string fish_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) {
    if (letter == '\'' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + "'";
}

std::string fish_flag(const FlagEntry& flag) {
  std::string text;
  for (const std::string& name : flag.names) {
    text += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
  }
  if (!flag.value_name.empty()) text += may_be_file(flag) ? " -r -F" : " -x";
  if (!flag.choices.empty()) text += fmt::format(" -a '{}'", fmt::join(flag.choices, " "));
  return text + " -d " + fish_quoted(flag.help);
}

std::string bash_function(const CommandTree& program) {
  std::string steps;
  std::string values;
  std::string commands;
  program.for_each([&](const CommandTree& command) {
    const std::vector<std::string> words = bare_words(command);
    if (!words.empty()) {
      steps += fmt::format(
          "      {}) {} ;;\n", bash_pattern(command, words),
          command.arguments.empty() ? "command+=\" ${COMP_WORDS[index]}\"" : "chosen=1");
    }
    std::vector<std::string> names;
    for (const FlagEntry& flag : command.flags) {
      names.insert(names.end(), flag.names.begin(), flag.names.end());
      if (flag.value_name.empty()) continue;
      values += fmt::format("    {}) {} ;;\n", bash_pattern(command, flag.names),
                            bash_offer(flag.choices, may_be_file(flag)));
    }
    const bool with_files = !command.arguments.empty() && may_be_file(command.arguments.front());
    commands += fmt::format("        '{}') flags='{}' {} ;;\n", command.path, fmt::join(names, " "),
                            bash_offer(words, with_files));
  });
  return fmt::format(kBashScript, fmt::arg("program", program.name), fmt::arg("steps", steps),
                     fmt::arg("values", values), fmt::arg("commands", commands));
}

}  // namespace

std::string bash_completion(const CommandTree& program) {
  return fmt::format("{}complete -o default -o filenames -F _systolic_sim {}\n",
                     bash_function(program), program.name);
}

std::string zsh_completion(const CommandTree& program) {
  // With `-o filenames`, zsh would put no space after a word.
  return fmt::format(
      "(( $+functions[compdef] )) || {{ autoload -Uz compinit && compinit }}\n"
      "autoload -Uz bashcompinit && bashcompinit\n"
      "{}complete -o default -F _systolic_sim {}\n",
      bash_function(program), program.name);
}

std::string fish_completion(const CommandTree& program) {
  std::vector<std::string> paths;
  std::string rules;
  program.for_each([&](const CommandTree& command) {
    paths.push_back(fish_quoted(command.path));
    const std::string start =
        fmt::format("complete -c {} -n '__systolic_sim_is {}'", program.name, command.path);
    if (std::ranges::none_of(command.arguments, may_be_file)) rules += start + " -f\n";
    for (const CommandTree& inner : command.commands) {
      rules += fmt::format("{} -a {} -d {}\n", start, inner.name, fish_quoted(inner.description));
    }
    for (const FlagEntry& argument : command.arguments) {
      if (argument.choices.empty()) continue;
      rules += fmt::format("{0} -n 'not __fish_seen_subcommand_from {1}' -a '{1}'\n", start,
                           fmt::join(argument.choices, " "));
    }
    for (const FlagEntry& flag : command.flags) rules += start + fish_flag(flag) + "\n";
  });
  return fmt::format(R"(function __systolic_sim_is
    set -l command {}
    for word in (commandline -opc)[2..]
        contains -- "$command $word" {}; and set command "$command $word"
    end
    test "$command" = "$argv"
end
{})",
                     program.name, fmt::join(paths, " "), rules);
}

}  // namespace systolic::cli
