#include "base/setting_names.hpp"

#include <fmt/format.h>

namespace systolic {

std::string spell_settings(std::string_view message, const SettingSpelling& spelling) {
  constexpr std::string_view kOpening = "‹";
  constexpr std::string_view kClosing = "›";
  std::string spelled;
  for (std::size_t end = 0; (end = message.find(kClosing)) != std::string_view::npos;) {
    const std::size_t start = message.rfind(kOpening, end);
    const std::string_view part = message.substr(0, end + kClosing.size());
    message.remove_prefix(part.size());
    if (start == std::string_view::npos) {
      spelled += part;
      continue;
    }
    const std::string_view setting = part.substr(0, end).substr(start + kOpening.size());
    const std::string_view name = setting.substr(0, setting.find('='));
    spelled += part.substr(0, start);
    spelled += spelling(name, setting.substr(std::min(name.size() + 1, setting.size())));
  }
  return spelled += message;
}

std::string as_flag(std::string_view name, std::string_view value) {
  return fmt::format("--{}{}{}", name, value.empty() ? "" : " ", value);
}

}  // namespace systolic
