#include "base/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <optional>
#include <system_error>
#include <utility>

#include "base/error.hpp"

namespace systolic {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBufferBytes = std::size_t{1} << 18U;

// A fixed table of plain pointers, because a signal handler walks it.
std::array<std::atomic<const char*>, 64> open_drafts;

void swap_draft(const char* old_entry, const char* new_entry) {
  for (auto& slot : open_drafts) {
    const char* expected = old_entry;
    if (slot.compare_exchange_strong(expected, new_entry)) return;
  }
}

[[noreturn]] void fail(const fs::path& path, int code) {
  const std::string message =
      fmt::format("cannot write {}: {}", path == "-" ? "standard output" : path.string(),
                  std::generic_category().message(code));
  switch (code) {
    case ENOENT:
    case ENOTDIR:
      throw InputError(message + "; create the folder or choose another path");
    case EACCES:
    case EPERM:
    case EROFS:
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
      throw InputError(message + "; choose another path");
    default:
      throw RunError(message);
  }
}

/// These names may lead to a regular file that the shell opened; replacing it, or opening it
/// anew, would lose what else is written there.
std::optional<int> inherited_descriptor(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  if (path == "/dev/stderr") return STDERR_FILENO;
  const std::string name = path.filename().string();
  const bool is_descriptor =
      path.parent_path() == "/dev/fd" || path.parent_path() == "/proc/self/fd";
  if (is_descriptor && !name.empty() && name.size() < 8 &&
      name.find_first_not_of("0123456789") == std::string::npos) {
    return std::stoi(name);
  }
  return std::nullopt;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return inherited_descriptor(path) || fs::is_other(path, ignored);
}

/// The file that `path` leads to, whether or not it exists yet.
fs::path resolve(fs::path path) {
  std::error_code error;
  for (int links = 0; links < 40 && fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

bool same_file(const fs::path& left, const fs::path& right) {
  std::error_code ignored;
  return fs::equivalent(left, right, ignored) || resolve(left) == resolve(right);
}

}  // namespace

OutputFile::OutputFile(const fs::path& path) : path_(path) {
  if (path.empty()) throw InputError("an output's path is empty; give a file name");
  if (const auto inherited = inherited_descriptor(path)) {
    descriptor_ = ::fcntl(*inherited, F_DUPFD_CLOEXEC, 0);
  } else if (is_stream(path)) {
    descriptor_ = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    open_draft();
  }
  if (descriptor_ < 0) fail(path_, errno);
}

void OutputFile::open_draft() {
  static std::atomic<unsigned> drafts_made = 0;
  target_ = resolve(path_);
  struct stat old {};
  const bool replaces = ::stat(target_.c_str(), &old) == 0;
  if (!replaces && errno != ENOENT) fail(path_, errno);
  if (!target_.has_filename() || (replaces && S_ISDIR(old.st_mode))) fail(path_, EISDIR);
  if (replaces && ::access(target_.c_str(), W_OK) != 0) fail(path_, errno);
  do {
    draft_ = target_.parent_path() / fmt::format(".systolic-{}-{}.tmp", ::getpid(), drafts_made++);
    descriptor_ = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor_ < 0 && errno == EEXIST);
  if (descriptor_ < 0) fail(path_, errno);
  swap_draft(nullptr, draft_.c_str());
  if (replaces) ::fchmod(descriptor_, old.st_mode & 0777U);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (draft_.empty()) return;
  ::unlink(draft_.c_str());
  swap_draft(draft_.c_str(), nullptr);
}

void OutputFile::write(std::string_view bytes) {
  if (pending_.size() + bytes.size() > kBufferBytes) flush();
  if (bytes.size() > kBufferBytes) {
    write_through(bytes);
  } else {
    pending_ += bytes;
  }
}

void OutputFile::flush() {
  write_through(pending_);
  pending_.clear();
}

void OutputFile::write_through(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(path_, errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  flush();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail(path_, errno);
  if (!draft_.empty() && ::rename(draft_.c_str(), target_.c_str()) != 0) fail(path_, errno);
}

void OutputFile::remove_all_drafts() noexcept {
  for (const auto& slot : open_drafts) {
    if (const char* draft = slot.load()) ::unlink(draft);
  }
}

void check_outputs_are_distinct(std::span<const fs::path> outputs,
                                std::span<const fs::path> inputs) {
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const fs::path& output = outputs[index];
    if (is_stream(output)) continue;
    for (const fs::path& input : inputs) {
      if (!same_file(output, input == "-" ? "/dev/stdin" : input)) continue;
      throw InputError(fmt::format("the output {} would replace the input {}; choose another name",
                                   output.string(), input.string()));
    }
    for (const fs::path& earlier : outputs.first(index)) {
      if (is_stream(earlier) || !same_file(output, earlier)) continue;
      throw InputError(
          fmt::format("two outputs would be written to {}; give each its own", output.string()));
    }
  }
}

}  // namespace systolic
