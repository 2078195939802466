#include "cli/commands.hpp"

namespace systolic::cli {

void define_shell_help(Command /*program*/) {}

}  // namespace systolic::cli
