#include "base/messages.hpp"

#include <memory>
#include <set>

namespace systolic {

Messages without_repeats(Messages messages) {
  const auto said = std::make_shared<std::set<std::string>>();
  messages.note = [said, note = messages.note](const std::string& text) {
    if (said->insert(text).second) note(text);
  };
  return messages;
}

}  // namespace systolic
