#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>

#include "chip/config/settings.hpp"
#include "workloads/run/machine.hpp"

namespace systolic::python {

namespace nb = nanobind;

/// A call's keyword arguments, each as the text that the program's flag of that name would get.
/// Reading one that was not given does nothing.
class Settings {
 public:
  /// From the dictionary that `_settings.py` makes.
  explicit Settings(const nb::dict& texts);

  using Handler = std::function<void(const std::string&)>;

  /// `name` is the flag's, without the dashes in front.
  void read(std::string_view name, const Handler& handler);

  template <class Target>
  void text(std::string_view name, Target& target) {
    read(name, [&](const std::string& value) { target = value; });
  }
  template <class Target>
  void flag(std::string_view name, Target& target) {
    read(name, [&](const std::string& value) { target = parse_yes_or_no(value); });
  }
  template <class Target>
  void count(std::string_view name, Target& target, Index least = 0,
             Index most = std::numeric_limits<Index>::max()) {
    read(name, [&](const std::string& value) {
      target = static_cast<Target>(parse_bounded(value, least, most));
    });
  }
  template <class Names, class Target>
  void choice(std::string_view name, const Names& names, Target& target) {
    read(name, [&](const std::string& value) { target = names.parse(value); });
  }

  /// Raises a TypeError, which lists the keywords that were read, for one that was not.
  void finish(std::string_view function) const;

  static Index parse_bounded(std::string_view text, Index least, Index most);

 private:
  std::map<std::string, std::string> unread_;
  std::vector<std::string> known_;
};

/// The modelled accelerator. `variants` read the flags that mean more in one function.
void read_hardware_settings(Settings& settings, Machine& machine, const Messages& messages,
                            const std::map<std::string_view, Settings::Handler>& variants = {});
void read_threads_setting(Settings& settings, Machine& machine);
/// The engine, its threads, the checks and OpenCL. The run can be interrupted.
void read_engine_settings(Settings& settings, Machine& machine);

}  // namespace systolic::python
