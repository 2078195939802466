#pragma once

#include <optional>

#include "streams/convolution.hpp"
#include "streams/tiling.hpp"

namespace systolic {

enum class Objective : std::uint8_t { kTicks, kEnergy, kTraffic };
inline constexpr EnumNames<Objective, 3> kObjectiveNames{"objective",
                                                         {"ticks", "energy", "traffic"}};

/// How products are laid on the chip. docs/mappings.md has the rules.
struct Mapping {
  enum class Policy : std::uint8_t {
    kDefault,  ///< `kPlain`, unless the objective or the memory needs tiles: then `kBest`.
    kPlain,
    kBest,
    kTiled
  };

  Policy policy = Policy::kDefault;
  Tiling tiling = {};  ///< Under `kTiled`.
  /// What a search for the mapping or the dataflow makes least; by default the ticks.
  std::optional<Objective> objective = std::nullopt;

  /// Reads `plain`, `best` or a `Tiling`, and leaves the objective alone.
  void set(std::string_view text);
  /// What `set` takes back.
  std::string text() const;

  bool operator==(const Mapping&) const = default;
};

/// What a mapping needs to know of a product.
struct ProductWork {
  Shape shape;
  DType dtype = DType::kInt8;
  /// How many elements A stands for in DRAM, if fewer than m·k. Only `plain` goes by this.
  std::optional<Index> distinct_a = std::nullopt;
  /// The input that A is unrolled from, if any.
  std::optional<Convolution> convolution = std::nullopt;

  /// Tiles of A are windows of the input. A 1×1 filter just picks rows, so it has none.
  bool has_windows() const {
    return convolution && (convolution->unrolled_cols() > convolution->channels ||
                           convolution->distinct_elements() < shape.m * shape.k);
  }
  /// As its tiles see it.
  ProductWork under(const Tiling& tiling) const {
    return tiling.unrolls ? ProductWork{shape, dtype} : *this;
  }
};

}  // namespace systolic
