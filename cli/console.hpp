#pragma once

#include <chrono>
#include <string>

#include "base/messages.hpp"
#include "sim/engine.hpp"
#include "sim/trace/terminal_drawing.hpp"

namespace systolic::cli {

/// Standard error: summaries, notes, warnings, errors and the progress bar.
class Console {
 public:
  /// There is one, as there is one standard error.
  static Console& shared();

  /// Leaves only warnings and errors.
  bool quiet = false;

  void print(const std::string& text);
  void note(const std::string& text);
  void warn(const std::string& text);
  void error(const std::string& text);

  Messages messages();
  /// Shows a bar once the work has taken a second. Null if there is no terminal to show it on.
  Progress progress();
  void clear_progress();
  Terminal terminal() const;

 private:
  using Clock = std::chrono::steady_clock;

  Console();
  void labelled(std::string_view label, int colour, const std::string& message);

  bool is_terminal_;
  bool colour_;
  bool bar_is_showing_ = false;
  Clock::time_point next_redraw_;
};

}  // namespace systolic::cli
