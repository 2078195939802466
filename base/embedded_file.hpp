#pragma once

#include <span>
#include <string_view>

namespace systolic {

/// A source file that cmake/Embed.cmake has compiled into the program.
struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace systolic
