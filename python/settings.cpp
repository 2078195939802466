#include "python/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/setting_names.hpp"

namespace systolic::python {

namespace nb = nanobind;

void apply_keywords(std::string_view function, const nb::dict& texts, Settings settings) {
  std::vector<std::string> known;
  known.reserve(settings.rows().size());
  for (const Setting& row : settings.rows()) known.push_back(normalize_name(row.name));

  std::vector<std::string> values(known.size());
  std::vector<std::size_t> given;
  for (const auto [key, text] : texts) {
    const nb::str keyword(key);
    const auto place = std::ranges::find(known, keyword.c_str());
    if (place == known.end()) {
      throw nb::type_error(fmt::format("{}() has no keyword {}; choose from {}", function,
                                       quote(keyword.c_str()), fmt::join(known, ", "))
                               .c_str());
    }
    const auto bytes = nb::cast<nb::bytes>(text);
    values[given.emplace_back(place - known.begin())].assign(bytes.c_str(), bytes.size());
  }
  keep_as_typed(values);

  std::ranges::sort(given);
  for (const std::size_t place : given) {
    const std::string_view name = settings.rows()[place].name;
    try {
      settings.apply(name, values[place]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("‹{}›: {}", name, error.what()));
    }
  }
  settings.settle();
}

std::string as_keyword(std::string_view name, std::string_view value) {
  const std::string keyword = normalize_name(name);
  if (value.empty()) return fmt::format("`{}`", keyword);
  if (value == "yes" || value == "no") return keyword + (value == "yes" ? "=True" : "=False");
  const bool is_number = value.find_first_not_of("0123456789.") == std::string_view::npos;
  return fmt::format("{0}={1}{2}{1}", keyword, is_number ? "" : "\"", value);
}

}  // namespace systolic::python
