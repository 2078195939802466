#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpu/device.hpp"

namespace systolic::gpu {

enum class Kernel : std::uint8_t { kNaive, kMultipass, kVec4, kTiled16, kBlocked, kAuto };
inline constexpr EnumNames<Kernel, 6> kKernelNames{
    "kernel", {"naive", "multipass", "vec4", "tiled16", "blocked", "auto"}};

/// The two `blocked` kernels. Each runs on any device, but is quick only on its own kind.
enum class Family : std::uint8_t { kCpu, kGpu };
inline constexpr EnumNames<Family, 2> kFamilyNames{"family", {"cpu", "gpu"}};

/// The shape of a `blocked` kernel. A block of C, held in registers, is `item_rows` by
/// `item_vectors` vectors of `width` lanes; a work-group makes `group_rows` by `group_cols` blocks.
struct Blocking {
  Family family = Family::kCpu;
  int group_rows = 1;
  int group_cols = 1;
  int item_rows = 1;
  int item_vectors = 1;
  int width = 1;
  int depth = 16;  ///< The steps of k in a local tile. For the GPU family only.

  Index tile_rows() const { return Index{group_rows} * item_rows; }
  Index tile_cols() const { return Index{group_cols} * item_vectors * width; }
  bool operator==(const Blocking&) const = default;
};

/// Entries of padding after each row of the GPU family's local tile of A.
inline constexpr int kTilePadding = 4;

struct KernelChoice {
  Kernel kernel = Kernel::kAuto;
  std::optional<Blocking> blocking = std::nullopt;  ///< Set exactly when the kernel is `blocked`.

  /// Such as `naive` or `blocked cpu group 16x1 block 6x4 width 16`.
  std::string name() const;
  bool operator==(const KernelChoice&) const = default;
};

/// A is m×k and B is k×n.
struct Extent {
  Index m = 0;
  Index k = 0;
  Index n = 0;
};

/// The kinds of product that are tuned apart.
enum class ShapeClass : std::uint8_t { kSquare, kTallSkinny, kShortK, kUnaligned };
inline constexpr EnumNames<ShapeClass, 4> kShapeClassNames{
    "shape", {"square", "tall_skinny", "short_k", "unaligned"}};

ShapeClass classify(Extent extent);

/// What makes a blocking meaningless on any device, if anything does.
std::optional<std::string> find_flaw(const Blocking& blocking);

/// The limit of the device that a kernel exceeds, if any, for entries of `entry_bytes`.
std::optional<std::string> find_exceeded_limit(const KernelChoice& choice, const Device& device,
                                               Index entry_bytes);

/// A good blocking for a device that has not been tuned, and always within its limits.
Blocking default_blocking(const Device& device, Extent extent, Index entry_bytes);

/// What the tuner tries, some of which may be beyond the device's limits.
std::vector<KernelChoice> tuning_candidates(const Device& device, Index entry_bytes);

}  // namespace systolic::gpu
