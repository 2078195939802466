#pragma once

// The library's messages name a setting as ‹array›, or with a value as ‹array=32x32›. Each front
// end spells that as its users type it. Errors, notes and warnings are spelled by the front end as
// it shows them; summaries, reports and pages hold users' text too, so their makers call `spelled`.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace systolic {

/// `value` is empty where only the setting is named.
using SettingSpelling = std::function<std::string(std::string_view name, std::string_view value)>;

/// Users' own text is left alone: what `quote` gave, and the paths of `keep_as_typed`.
std::string spell_settings(std::string_view message, const SettingSpelling& spelling);

/// A front end calls this once, before anything runs. Until then `spelled` changes nothing.
void choose_spelling(SettingSpelling spelling);
std::string spelled(std::string_view message);

/// The texts that a user gave for this thread's job, since messages name paths without quotes.
void keep_as_typed(const std::vector<std::string>& texts);

/// As on a command line.
std::string as_flag(std::string_view name, std::string_view value);

}  // namespace systolic
