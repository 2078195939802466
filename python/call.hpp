#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <vector>

#include "workloads/product/product.hpp"

namespace systolic::python {

namespace nb = nanobind;

/// Runs `work` while other Python threads go on. It must touch no Python object.
template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Runs Python's signal handlers, and throws what they raise. Needs no GIL.
void check_signals();
/// A progress callback that lets Ctrl-C through some twenty times a second.
Progress interruptible();

/// Bytes that are not UTF-8, as from a file's name, become U+FFFD.
nb::str to_str(std::string_view text);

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
