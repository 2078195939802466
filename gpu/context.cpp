#include "gpu/context.hpp"

#include "gpu/host/runtime.hpp"

namespace systolic::gpu {

Context::Context(std::string_view device, const std::filesystem::path& tuning_cache)
    : runtime_(std::make_unique<Runtime>(choose_device(list_devices(), device))),
      tuning_(tuning_cache) {}

Context::~Context() = default;
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;

const Device& Context::device() const { return runtime_->device(); }

}  // namespace systolic::gpu
