#pragma once

// What users can set, as tables. Flags, config files and Python's keywords all come through these,
// so a name, its bounds and its help stand once.
//
//     Settings settings("Running", {count_setting("threads", "Threads to use", threads, 1, 64)});
//     settings.apply("threads", "4");
//     settings.settle();

#include <functional>
#include <limits>
#include <string>
#include <vector>

#include "base/index.hpp"
#include "base/messages.hpp"
#include "base/names.hpp"

namespace systolic {

/// A row of a table. It writes to a target, which must outlive it.
struct Setting {
  std::string_view name;  ///< With `-` between words.
  std::string_view value_name;
  std::string_view help;
  /// Throws an InputError for text that is no such value.
  std::function<void(std::string_view text)> apply;
  std::span<const std::string_view> choices = {};
  /// The target of a switch, which is turned on by being named.
  bool* toggle = nullptr;
  std::string_view group = {};
};

/// Rows in the order in which to apply them, and what must hold among them afterwards.
class Settings {
 public:
  using Names = std::initializer_list<std::string_view>;
  using Step = std::function<void(const Settings&)>;

  Settings() = default;
  Settings(std::string_view group, std::initializer_list<Setting> rows);

  friend Settings operator+(Settings first, Settings second);
  /// Drops the other rows.
  Settings only(Names names) &&;
  /// Adds a step to `settle`.
  Settings then(Step step) &&;

  const std::vector<Setting>& rows() const { return rows_; }
  /// `name` may have `_` for `-`. Throws an InputError that lists the names.
  Setting& at(std::string_view name);

  void apply(std::string_view name, std::string_view text);
  /// Whether it was applied, or is a switch that is on.
  bool has(std::string_view name) const;
  /// Warns that each of `names` that was given is unused, and `why`.
  void warn_unused(Names names, std::string_view why, const Messages& messages) const;
  /// Completes the targets once all is applied. Throws an InputError for settings that conflict.
  void settle() const;

 private:
  std::vector<Setting> rows_;
  std::vector<Step> steps_;
  std::vector<std::string_view> given_;
};

inline constexpr Index kLargestCount = std::numeric_limits<Index>::max();

Index parse_count_within(std::string_view text, Index least = 0, Index most = kLargestCount);
bool parse_yes_or_no(std::string_view text);

/// With a `value_name`, front ends also offer to turn it off.
Setting switch_setting(std::string_view name, std::string_view help, bool& target,
                       std::string_view value_name = {});

template <class Target, class Parse>
Setting parsed_setting(std::string_view name, std::string_view value_name, std::string_view help,
                       Target& target, Parse parse,
                       std::span<const std::string_view> choices = {}) {
  return {name, value_name, help, [&target, parse](std::string_view text) { target = parse(text); },
          choices};
}

template <class Target>
Setting text_setting(std::string_view name, std::string_view value_name, std::string_view help,
                     Target& target) {
  return parsed_setting(name, value_name, help, target, std::identity{});
}

template <class Target>
Setting count_setting(std::string_view name, std::string_view help, Target& target, Index least = 0,
                      Index most = kLargestCount) {
  return parsed_setting(name, "N", help, target, [=](std::string_view text) {
    return static_cast<Target>(parse_count_within(text, least, most));
  });
}

template <class Enum, std::size_t Count, class Target>
Setting choice_setting(std::string_view name, std::string_view help,
                       const EnumNames<Enum, Count>& names, Target& target) {
  const auto parse = [&names](std::string_view text) { return names.parse(text); };
  return parsed_setting(name, "NAME", help, target, parse, names.names);
}

}  // namespace systolic
