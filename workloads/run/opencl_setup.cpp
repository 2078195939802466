#include "workloads/run/opencl_setup.hpp"

#include <map>
#include <mutex>
#include <thread>

namespace systolic {

struct OpenclSetup::Contexts {
  std::mutex mutex;
  std::map<std::thread::id, gpu::Context> by_thread;
};

std::shared_ptr<OpenclSetup::Contexts> OpenclSetup::no_contexts() {
  return std::make_shared<Contexts>();
}

gpu::Context& OpenclSetup::context(const Messages& messages) const {
  std::unique_lock lock(opened_->mutex);
  const auto [entry, is_new] = opened_->by_thread.try_emplace(std::this_thread::get_id(), device);
  lock.unlock();
  gpu::Context& context = entry->second;
  if (!is_new) return context;
  if (const auto& note = context.tuning().note()) messages.note(*note);
  if (!context.device().has_subnormals) {
    messages.note(
        context.device().name +
        " flushes the tiniest float32 values to zero, so they can differ from the array's");
  }
  return context;
}

}  // namespace systolic
