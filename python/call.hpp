#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "python/threads.hpp"
#include "workloads/product/product.hpp"

namespace systolic::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, as from a file's name, become U+FFFD.
nb::str to_str(std::string_view text);

/// The JSON report of a result that may have very many rows.
template <class Result>
nb::str long_report(const Result& result) {
  std::string text;
  const auto append = [&, poll = interruptible()](std::string_view part) {
    poll(0);
    text += part;
  };
  without_gil([&] { write_json_report(result, append); });
  return to_str(text);
}

/// Keeps a workload's remarks until Python can be told of them.
class Remarks {
 public:
  Messages messages();
  void add_check(std::string_view check, const std::optional<std::string>& difference);
  void add_checks(const CheckResults& checks);
  /// A dictionary of `notes`, `warnings` and the `disagreements` among the checks.
  nb::dict outcome() const;

 private:
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;
  std::vector<std::string> disagreements_;
};

}  // namespace systolic::python
