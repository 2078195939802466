#include "cli/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "base/setting_names.hpp"

namespace systolic::cli {
namespace {

using namespace std::chrono_literals;

std::string_view environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

Console::Console()
    : is_terminal_(isatty(STDERR_FILENO) != 0),
      colour_(is_terminal_ && environment("NO_COLOR").empty() && environment("TERM") != "dumb"),
      next_redraw_(Clock::now() + 1s) {}

Console& Console::shared() {
  static Console console;
  return console;
}

void Console::print(const std::string& text) {
  clear_progress();
  if (!quiet) std::cerr << text;
}

void Console::note(const std::string& text) {
  if (!quiet) labelled("note", 36, text);
}
void Console::warn(const std::string& text) { labelled("warning", 33, text); }
void Console::error(const std::string& text) { labelled("error", 31, text); }

void Console::labelled(std::string_view label, int colour, const std::string& message) {
  const std::string text = spelled(message);
  clear_progress();
  std::cerr << (colour_ ? fmt::format("\x1b[1;{}m{}:\x1b[0m {}\n", colour, label, text)
                        : fmt::format("{}: {}\n", label, text));
}

Messages Console::messages() {
  return {[this](const std::string& text) { note(text); },
          [this](const std::string& text) { warn(text); }};
}

Progress Console::progress() {
  if (quiet || !is_terminal_) return nullptr;
  return [this](double share) {
    if (Clock::now() < next_redraw_) return;
    next_redraw_ = Clock::now() + 100ms;
    bar_is_showing_ = true;
    const std::string filled(static_cast<std::size_t>(30 * share), '#');
    std::cerr << fmt::format("\r[{:.<30}] {:3.0f}%", filled, 100 * share);
  };
}

void Console::clear_progress() {
  if (bar_is_showing_) std::cerr << fmt::format("\r{:37}\r", "");
  bar_is_showing_ = false;
}

Terminal Console::terminal() const {
  winsize size{};
  const bool knows_size = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  const Index columns =
      knows_size ? size.ws_col : parse_count(environment("COLUMNS")).value_or(120);
  return {&std::cerr, columns, colour_};
}

}  // namespace systolic::cli
