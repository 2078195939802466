#include "python/settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "python/call.hpp"

namespace systolic::python {

Settings::Settings(const nb::dict& texts) {
  for (const auto [name, text] : texts) {
    const auto bytes = nb::cast<nb::bytes>(text);
    unread_[nb::str(name).c_str()].assign(bytes.c_str(), bytes.size());
  }
}

void Settings::read(std::string_view name, const Handler& handler) {
  if (unread_.empty()) return;
  const auto given = unread_.extract(known_.emplace_back(normalize_name(name)));
  if (given.empty()) return;
  try {
    handler(given.mapped());
  } catch (const InputError& error) {
    throw InputError(fmt::format("--{}: {}", name, error.what()));
  }
}

void Settings::finish(std::string_view function) const {
  if (unread_.empty()) return;
  throw nb::type_error(fmt::format("{}() has no keyword {}; choose from {}", function,
                                   quote(unread_.begin()->first), fmt::join(known_, ", "))
                           .c_str());
}

Index Settings::parse_bounded(std::string_view text, Index least, Index most) {
  const auto value = parse_count(text);
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(fmt::format("{} is not a whole number from {} to {}", quote(text), least, most));
}

void read_hardware_settings(Settings& settings, Machine& machine, const Messages& messages,
                            const std::map<std::string_view, Settings::Handler>& variants) {
  for (const Setting& setting : chip_settings()) {
    const auto variant = variants.find(setting.name);
    const auto apply = [&](const std::string& text) {
      apply_setting(machine, setting.name, text, messages);
    };
    settings.read(setting.name, variant == variants.end() ? apply : variant->second);
  }
}

void read_threads_setting(Settings& settings, Machine& machine) {
  settings.count("threads", machine.threads, 1, 4096);
  if (machine.threads == 0) machine.threads = available_cores();
}

void read_engine_settings(Settings& settings, Machine& machine) {
  settings.choice("engine", kEngineNames, machine.engine);
  read_threads_setting(settings, machine);
  settings.read("check", [&](const std::string& list) {
    machine.checks = parse_checks(list.empty() ? "none" : list);
  });
  gpu::ProductOptions& opencl = machine.opencl.options;
  settings.choice("kernel", gpu::kKernelNames, opencl.kernel);
  settings.text("device", machine.opencl.device);
  settings.count("chunk-bytes", opencl.chunk_bytes, 1);
  settings.count("slice", opencl.slice, 1, kMaxElements);
  settings.flag("fma", opencl.fused);
  machine.progress = interruptible();
}

}  // namespace systolic::python
