#include "cli/commands.hpp"

namespace systolic::cli {

void define_scalesim(Command /*program*/, Console& /*console*/) {}

}  // namespace systolic::cli
