#include "workloads/run/opencl_setup.hpp"

namespace systolic {

gpu::Context& OpenclSetup::context(const Messages& messages) const {
  if (*opened_) return **opened_;
  gpu::Context& context = opened_->emplace(device);
  if (const auto& note = context.tuning().note()) messages.note(*note);
  if (!context.device().has_subnormals) {
    messages.note(
        context.device().name +
        " flushes the tiniest float32 values to zero, so they can differ from the array's");
  }
  return context;
}

}  // namespace systolic
