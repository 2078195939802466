#include "base/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>

#include "base/error.hpp"

namespace systolic {

Settings::Settings(std::string_view group, std::initializer_list<Setting> rows) : rows_(rows) {
  for (Setting& row : rows_) row.group = group;
}

Settings operator+(Settings first, Settings second) {
  std::ranges::move(second.rows_, std::back_inserter(first.rows_));
  std::ranges::move(second.steps_, std::back_inserter(first.steps_));
  return first;
}

Settings Settings::only(Names names) && {
  std::erase_if(rows_,
                [&](const Setting& row) { return std::ranges::count(names, row.name) == 0; });
  return std::move(*this);
}

Settings Settings::then(Step step) && {
  steps_.push_back(std::move(step));
  return std::move(*this);
}

Setting& Settings::at(std::string_view name) {
  if (const auto row = std::ranges::find(rows_, name, &Setting::name); row != rows_.end()) {
    return *row;
  }
  std::vector<std::string_view> names;
  std::ranges::transform(rows_, std::back_inserter(names), &Setting::name);
  return rows_[find_name("setting", name, names)];
}

void Settings::apply(std::string_view name, std::string_view text) {
  const Setting& row = at(name);
  row.apply(text);
  given_.push_back(row.name);
}

bool Settings::has(std::string_view name) const {
  const auto row = std::ranges::find(rows_, name, &Setting::name);
  if (row != rows_.end() && row->toggle != nullptr) return *row->toggle;
  return std::ranges::count(given_, name) > 0;
}

void Settings::warn_unused(Names names, std::string_view why, const Messages& messages) const {
  for (const std::string_view name : names) {
    if (has(name)) messages.warn(fmt::format("‹{}› is unused {}", name, why));
  }
}

void Settings::settle() const {
  for (const Step& step : steps_) step(*this);
}

Index parse_count_within(std::string_view text, Index least, Index most) {
  Index count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  const bool is_whole = error == std::errc() && end == text.data() + text.size();
  if (is_whole && count >= least && count <= most) return count;
  throw InputError(fmt::format("{} is not a whole number from {} to {}", quote(text), least, most));
}

bool parse_yes_or_no(std::string_view text) {
  const std::string name = normalize_name(text);
  if (name == "true" || name == "false") return name == "true";
  constexpr std::array<std::string_view, 2> kAnswers{"no", "yes"};
  return find_name("answer", text, kAnswers) == 1;
}

Setting switch_setting(std::string_view name, std::string_view help, bool& target,
                       std::string_view value_name) {
  Setting row = parsed_setting(name, value_name, help, target, parse_yes_or_no);
  row.toggle = &target;
  return row;
}

}  // namespace systolic
