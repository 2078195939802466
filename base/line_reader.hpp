#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/input_file.hpp"

namespace systolic {

inline constexpr Index kMaxLineBytes = Index{1} << 28;

/// The lines of a text file as UTF-8, whatever its byte-order mark and line ends.
class LineReader {
 public:
  explicit LineReader(InputFile file);

  /// Valid until the next call.
  std::optional<std::string_view> next();
  void rewind();

  const std::string& name() const { return file_.name(); }
  /// Of the line that `next` last gave, counting from 1.
  Index line_number() const { return line_number_; }

  /// Throws an InputError that names the file, the current line, and the column unless it is 0.
  [[noreturn]] void fail(Index column, std::string_view cause) const;
  [[noreturn]] void fail_at(Index line, Index column, std::string_view cause) const;

 private:
  bool refill();

  InputFile file_;
  std::string buffer_;
  std::size_t cursor_ = 0;
  std::size_t next_return_ = 0;
  Index offset_ = 0;
  Index line_number_ = 0;
};

}  // namespace systolic
