#pragma once

// The library's messages name a setting as ‹array›, or with a value as ‹array=32x32›. Each front
// end spells that as its users type it.

#include <functional>
#include <string>
#include <string_view>

namespace systolic {

/// `value` is empty where only the setting is named.
using SettingSpelling = std::function<std::string(std::string_view name, std::string_view value)>;

std::string spell_settings(std::string_view message, const SettingSpelling& spelling);

/// `--array 32x32`.
std::string as_flag(std::string_view name, std::string_view value);

}  // namespace systolic
