#include "chip/mapping.hpp"

#include "base/cells.hpp"

namespace systolic {

void Mapping::set(std::string_view text) {
  const std::string name = normalize_name(trim(text));
  const bool is_named = name == "plain" || name == "best";
  tiling = is_named ? Tiling{} : Tiling::parse(text);
  policy = !is_named ? Policy::kTiled : name == "best" ? Policy::kBest : Policy::kPlain;
}

std::string Mapping::text() const {
  return policy == Policy::kTiled ? tiling.text() : policy == Policy::kBest ? "best" : "plain";
}

}  // namespace systolic
