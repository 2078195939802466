#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace systolic {

/// A file that appears whole or not at all. It is written beside its target and renamed by
/// `commit`; destroyed before that, it leaves nothing. A device or pipe is written in place.
///
///     OutputFile file("c.csv");  // fails now, not after a long run, if the folder is wrong
///     file.write("1,2\n");
///     file.commit();
class OutputFile {
 public:
  /// `-` is standard output.
  explicit OutputFile(const std::filesystem::path& path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  /// Hands everything written so far to the system, so that a full disk shows now.
  void flush();
  void commit();

  const std::filesystem::path& path() const { return path_; }
  bool writes_in_place() const { return draft_.empty(); }

  /// Deletes the drafts of all files not yet committed. Safe in a signal handler.
  static void remove_all_drafts() noexcept;

 private:
  void open_draft();
  void write_through(std::string_view bytes);

  std::filesystem::path path_;
  std::filesystem::path target_;
  std::string draft_;
  std::string pending_;
  int descriptor_ = -1;
};

/// Throws an InputError if an output would replace an input or another output.
void check_outputs_are_distinct(std::span<const std::filesystem::path> outputs,
                                std::span<const std::filesystem::path> inputs);

}  // namespace systolic
