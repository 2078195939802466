#pragma once

#include <memory>

#include "gpu/device.hpp"
#include "gpu/tuning_cache.hpp"

namespace systolic::gpu {

class Runtime;

/// An open device. It keeps built programs, and the last call's buffers, so reuse it. One thread
/// may use it at a time.
class Context {
 public:
  /// `device` is as for `choose_device`. With an empty `tuning_cache` no file is read or written.
  explicit Context(std::string_view device = {},
                   const std::filesystem::path& tuning_cache = default_tuning_cache());
  ~Context();
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;

  const Device& device() const;
  /// Show its `note()`, if it has one, to the user.
  TuningCache& tuning() { return tuning_; }
  /// For the code in gpu/.
  Runtime& runtime() { return *runtime_; }

 private:
  std::unique_ptr<Runtime> runtime_;
  TuningCache tuning_;
};

}  // namespace systolic::gpu
