#include "gpu/tuning_cache.hpp"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/output_file.hpp"

namespace systolic::gpu {
namespace {

using Json = nlohmann::json;

constexpr int kFormat = 1;

constexpr std::array<std::pair<const char*, int Blocking::*>, 6> kBlockingSizes{{
    {"group_rows", &Blocking::group_rows},
    {"group_cols", &Blocking::group_cols},
    {"item_rows", &Blocking::item_rows},
    {"item_vectors", &Blocking::item_vectors},
    {"width", &Blocking::width},
    {"depth", &Blocking::depth},
}};

const std::string& text_at(const Json& object, const char* key) {
  return object.at(key).get_ref<const std::string&>();
}

KernelChoice read_choice(const Json& entry) {
  const Kernel kernel = kKernelNames.parse(text_at(entry, "kernel"));
  if (kernel == Kernel::kAuto) throw InputError("auto is not a kernel that can win");
  if (kernel != Kernel::kBlocked) return {kernel};
  Blocking blocking{kFamilyNames.parse(text_at(entry, "family"))};
  for (const auto& [key, size] : kBlockingSizes) {
    const auto value = entry.at(key).get<double>();
    if (value != std::trunc(value) || std::fabs(value) > 1e9) {
      throw InputError(fmt::format("{} is not a small whole number", key));
    }
    blocking.*size = static_cast<int>(value);
  }
  if (const auto flaw = find_flaw(blocking)) throw InputError(*flaw);
  return {kernel, blocking};
}

void write_winner(const Winner& winner, Json& entry) {
  entry["semiring"] = winner.operators.name();
  entry["dtype"] = std::string(kDTypeNames[winner.dtype]);
  entry["shape"] = std::string(kShapeClassNames[winner.shape]);
  entry["kernel"] = std::string(kKernelNames[winner.choice.kernel]);
  if (const auto& blocking = winner.choice.blocking) {
    entry["family"] = std::string(kFamilyNames[blocking->family]);
    for (const auto& [key, size] : kBlockingSizes) entry[key] = (*blocking).*size;
  }
}

}  // namespace

std::filesystem::path default_tuning_cache() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::filesystem::path(value == nullptr ? "" : value);
  };
  std::filesystem::path folder = folder_in("XDG_CACHE_HOME");
  // The XDG specification has a relative path ignored.
  if (!folder.is_absolute()) {
    if (folder_in("HOME").empty()) return {};
    folder = folder_in("HOME") / ".cache";
  }
  return folder / "systolic-sim" / "tuning.json";
}

bool TuningCache::Record::is_for(const Device& other, OperatorPair operators, DType dtype,
                                 ShapeClass shape) const {
  return device == other.name && driver == other.driver && winner.operators == operators &&
         winner.dtype == dtype && winner.shape == shape;
}

TuningCache::TuningCache(std::filesystem::path path) : path_(std::move(path)) { load(); }

void TuningCache::load() {
  std::error_code unreachable;
  if (!std::filesystem::exists(path_, unreachable)) return;
  records_.clear();
  try {
    std::ifstream file;
    if (std::filesystem::is_regular_file(path_)) file.open(path_);
    if (!file.is_open()) throw InputError("it is not a file that can be read");
    const Json root = Json::parse(file, nullptr, /*allow_exceptions=*/false);
    if (root.is_discarded()) throw InputError("it is not valid JSON");
    if (root.at("format") != kFormat) throw InputError("it is in another version's format");
    for (const Json& entry : root.at("winners").get_ref<const Json::array_t&>()) {
      const Winner winner{OperatorPair::parse(text_at(entry, "semiring")),
                          kDTypeNames.parse(text_at(entry, "dtype")),
                          kShapeClassNames.parse(text_at(entry, "shape")), read_choice(entry)};
      records_.push_back({text_at(entry, "device"), text_at(entry, "driver"), winner});
    }
  } catch (const std::exception& error) {
    records_.clear();
    note_ =
        fmt::format("ignoring the tuning cache {}: {}; `systolic-sim gpu tune` writes a new one",
                    path_.string(), error.what());
  }
}

void TuningCache::write() const {
  Json root;
  root["format"] = kFormat;
  root["winners"] = Json::array();
  for (const Record& record : records_) {
    Json& entry = root["winners"].emplace_back();
    entry["device"] = record.device;
    entry["driver"] = record.driver;
    write_winner(record.winner, entry);
  }
  try {
    std::error_code shown_by_the_file;
    std::filesystem::create_directories(path_.parent_path(), shown_by_the_file);
    OutputFile file(path_);
    file.write(root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
    file.commit();
  } catch (const Error& error) {
    throw RunError(fmt::format(
        "cannot save the tuning cache: {}; set XDG_CACHE_HOME to a folder that can be written",
        error.what()));
  }
}

std::optional<KernelChoice> TuningCache::find(const Device& device, OperatorPair operators,
                                              DType dtype, ShapeClass shape) const {
  for (const Record& record : records_) {
    if (record.is_for(device, operators, dtype, shape)) return record.winner.choice;
  }
  return std::nullopt;
}

void TuningCache::save(const Device& device, std::span<const Winner> winners) {
  load();
  for (const Winner& winner : winners) {
    std::erase_if(records_, [&](const Record& record) {
      return record.is_for(device, winner.operators, winner.dtype, winner.shape);
    });
    records_.push_back({device.name, device.driver, winner});
  }
  if (!path_.empty()) write();
  note_.reset();
}

}  // namespace systolic::gpu
