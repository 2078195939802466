#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>

#include "base/index.hpp"

namespace systolic {

/// Bytes that can be read more than once: a file stays on disk, a pipe is held in memory.
class InputFile {
 public:
  /// `-` is standard input. Throws an InputError if it cannot be read.
  explicit InputFile(const std::filesystem::path& path);
  InputFile(std::string name, std::string contents);

  const std::string& name() const { return name_; }
  Index size() const { return size_; }

  /// Fills `buffer` from `offset` on, as far as the file goes; returns the bytes read.
  Index read(Index offset, std::span<char> buffer);
  std::string read(Index offset, Index length);

 private:
  std::string name_;
  std::string contents_;
  std::ifstream file_;
  Index size_ = 0;
};

}  // namespace systolic
