#include "cli/command_tree.hpp"
#include "cli/commands.hpp"
#include "cli/outputs.hpp"

namespace systolic::cli {
namespace {

enum class Shell : std::uint8_t { kBash, kZsh, kFish };
constexpr EnumNames<Shell, 3> kShellNames{"shell", {"bash", "zsh", "fish"}};

}  // namespace

void define_shell_help(Command program) {
  const auto shell = std::make_shared<Shell>();
  Command completion = program.add_command(
      "completion", "Print a script that completes commands and flags in a shell");
  completion.choice("shell", "Whose script", kShellNames, *shell, /*required=*/true);
  completion.examples(
      "  source <(systolic-sim completion bash)\n"
      "  systolic-sim completion fish | source");
  completion.on_run([program, shell] {
    constexpr std::array kScripts{bash_completion, zsh_completion, fish_completion};
    print_result(kScripts.at(static_cast<std::size_t>(*shell))(program.tree()));
    return 0;
  });

  Command manual = program.add_command("manual", "Print the manual page");
  manual.examples("  systolic-sim manual | man -l -");
  manual.on_run([program] {
    print_result(manual_page(program.tree()));
    return 0;
  });
}

}  // namespace systolic::cli
