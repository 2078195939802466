#include "python/call.hpp"

#include <fmt/format.h>

#include "base/setting_names.hpp"

namespace systolic::python {
namespace {

nb::list to_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(spelled(text)));
  return list;
}

}  // namespace

nb::str to_str(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

Messages Remarks::messages() {
  return {[this](const std::string& note) { notes_.push_back(note); },
          [this](const std::string& warning) { warnings_.push_back(warning); }};
}

void Remarks::add_check(std::string_view check, const std::optional<std::string>& difference) {
  if (!difference) return;
  disagreements_.push_back(fmt::format("the {} check disagrees: {}", check, *difference));
}

void Remarks::add_checks(const CheckResults& checks) {
  for (const auto& [check, difference] : checks) add_check(kCheckNames[check], difference);
}

nb::dict Remarks::outcome() const {
  nb::dict outcome;
  outcome["notes"] = to_list(notes_);
  outcome["warnings"] = to_list(warnings_);
  outcome["disagreements"] = to_list(disagreements_);
  return outcome;
}

}  // namespace systolic::python
