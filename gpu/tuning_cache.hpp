#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "gpu/kernel_choice.hpp"
#include "pe/semiring.hpp"

namespace systolic::gpu {

/// The quickest kernel for one kind of product.
struct Winner {
  OperatorPair operators;
  DType dtype = DType::kFloat32;
  ShapeClass shape = ShapeClass::kSquare;
  KernelChoice choice;
  bool operator==(const Winner&) const = default;
};

/// `systolic-sim/tuning.json` under XDG_CACHE_HOME, else under `~/.cache`. Empty if there is
/// neither that nor HOME.
std::filesystem::path default_tuning_cache();

/// The winners of every device and driver that has been tuned, as a file holds them.
class TuningCache {
 public:
  /// A missing file, or an empty path, is an empty cache. So is a damaged file, with a note.
  explicit TuningCache(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  /// For the user: why the file was ignored.
  const std::optional<std::string>& note() const { return note_; }

  std::optional<KernelChoice> find(const Device& device, OperatorPair operators, DType dtype,
                                   ShapeClass shape) const;

  /// Adds or replaces these winners and keeps all others, even ones saved since the file was
  /// read. With an empty path they last as long as this object. A failure is a RunError.
  void save(const Device& device, std::span<const Winner> winners);

 private:
  struct Record {
    std::string device;
    std::string driver;
    Winner winner;
    bool is_for(const Device& other, OperatorPair operators, DType dtype, ShapeClass shape) const;
  };

  void load();
  void write() const;

  std::filesystem::path path_;
  std::vector<Record> records_;
  std::optional<std::string> note_;
};

}  // namespace systolic::gpu
