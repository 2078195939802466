#include "report/device_listings.hpp"

#include <fmt/format.h>

#include "base/setting_names.hpp"
#include "report/wording.hpp"

namespace systolic {

std::string list_devices_text(std::span<const gpu::Device> devices) {
  const int chosen = gpu::choose_device(devices, "").index;
  std::string text;
  for (const gpu::Device& device : devices) {
    text += fmt::format(
        "{}: {}{}\n   {}, {} MiB of memory, buffers of up to {} MiB, {} KiB local, work-groups of "
        "up to {}, {} float64\n",
        device.index, describe(device), device.index == chosen ? ", the default" : "",
        counted(device.compute_units, "compute unit"), device.memory_bytes >> 20,
        device.max_buffer_bytes >> 20, device.local_memory_bytes >> 10, device.max_work_group,
        device.has_float64 ? "with" : "without");
  }
  return text;
}

std::string tuning_table(const gpu::Tuning& tuning) {
  std::string text;
  std::optional<gpu::ShapeClass> shape;
  for (const gpu::Trial& trial : tuning.trials) {
    const auto [m, k, n] = trial.extent;
    if (shape != trial.shape) {
      text += fmt::format("{}{}, {}x{}x{}\n", shape ? "\n" : "", gpu::kShapeClassNames[trial.shape],
                          m, k, n);
    }
    shape = trial.shape;
    const double rate = static_cast<double>(m * k * n) / trial.kernel_seconds;
    text += fmt::format("  {:<56}{}\n", trial.choice.name(),
                        trial.rejection ? "rejected: " + spelled(*trial.rejection)
                                        : fmt::format("{:>9}{:>8.3g} GMAC/s{}",
                                                      format_seconds(trial.kernel_seconds),
                                                      rate / 1e9, trial.won ? "  winner" : ""));
  }
  return text;
}

}  // namespace systolic
