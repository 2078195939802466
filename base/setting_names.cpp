#include "base/setting_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

namespace systolic {
namespace {

constexpr std::string_view kSettingOpening = "‹";
constexpr std::string_view kSettingClosing = "›";

SettingSpelling chosen_spelling;
thread_local std::vector<std::string> typed_names;

/// The length of the user's own text that begins at `start`, or 0.
std::size_t users_text_length(std::string_view message, std::size_t start) {
  for (const std::string& name : typed_names) {
    if (message.substr(start).starts_with(name)) return name.size();
  }
  // An apostrophe next to a word neither opens nor closes a quotation.
  const auto is_in_word = [&](std::size_t at) {
    return at < message.size() && std::isalnum(static_cast<unsigned char>(message[at])) != 0;
  };
  if (message[start] != '\'' || is_in_word(start - 1)) return 0;
  for (std::size_t end = start + 1; end < message.size(); ++end) {
    if (message[end] == '\'' && !is_in_word(end + 1)) return end + 1 - start;
  }
  return 0;
}

}  // namespace

std::string spell_settings(std::string_view message, const SettingSpelling& spelling) {
  std::string text;
  for (std::size_t at = 0; at < message.size();) {
    const std::string_view rest = message.substr(at);
    const std::size_t kept = users_text_length(message, at);
    const std::size_t end = rest.starts_with(kSettingOpening) ? rest.find(kSettingClosing) : 0;
    if (kept > 0 || end == 0 || end == std::string_view::npos) {
      const std::size_t length = std::max<std::size_t>(kept, 1);
      text += rest.substr(0, length);
      at += length;
      continue;
    }
    const std::string_view setting = rest.substr(0, end).substr(kSettingOpening.size());
    const std::string_view name = setting.substr(0, setting.find('='));
    text += spelling(name, setting.substr(std::min(name.size() + 1, setting.size())));
    at += end + kSettingClosing.size();
  }
  return text;
}

void choose_spelling(SettingSpelling spelling) { chosen_spelling = std::move(spelling); }

std::string spelled(std::string_view message) {
  if (!chosen_spelling || message.find(kSettingOpening) == std::string_view::npos) {
    return std::string(message);
  }
  return spell_settings(message, chosen_spelling);
}

void keep_as_typed(const std::vector<std::string>& texts) {
  typed_names.clear();
  for (const std::string& text : texts) {
    if (text.find(kSettingOpening) == std::string::npos) continue;
    for (const std::filesystem::path& part : std::filesystem::path(text)) {
      if (part.native().find(kSettingOpening) != std::string::npos) typed_names.push_back(part);
    }
  }
}

std::string as_flag(std::string_view name, std::string_view value) {
  return fmt::format("--{}{}{}", name, value.empty() ? "" : " ", value);
}

}  // namespace systolic
