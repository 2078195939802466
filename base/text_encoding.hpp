#pragma once

#include <optional>
#include <string>

namespace systolic {

/// The bytes in another encoding, by iconv's names. Empty if they are not valid in `from`.
std::optional<std::string> recode(std::string bytes, const char* from, const char* to = "UTF-8");

}  // namespace systolic
