// Uses the standard library alone, so that bench/gpu_standalone.cpp can be built with it.

#include "gpu/kernel_choice.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace systolic::gpu {
namespace {

using std::to_string;

constexpr int kMaxWidth = 16;

int native_width(const Device& device, Index entry_bytes) {
  const Index lanes = std::clamp<Index>(device.vector_bytes / entry_bytes, 1, kMaxWidth);
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(lanes)));
}

Blocking default_cpu_blocking(const Device& device, Extent extent, Index entry_bytes) {
  Blocking blocking{.group_rows = 16, .item_rows = 6, .width = native_width(device, entry_bytes)};
  blocking.item_vectors = 2;
  // 512-bit vectors come with 32 registers, and narrower ones are taken to come with 16.
  if (device.vector_bytes >= 64) {
    // A wider block loads less for each product, but wastes more at the edge of C.
    const auto cost = [&](Index vectors) {
      return ceil_div(extent.n, vectors * blocking.width) * (3 * vectors + 1);
    };
    blocking.item_vectors = std::min({4, 3, 2}, [&](int x, int y) { return cost(x) < cost(y); });
  }
  // As many panels of B as stay in the second-level cache while the rows of A pass over them.
  constexpr Index kCacheBytes = Index{256} << 10;
  const Index panel_bytes = std::max<Index>(extent.k, 1) * blocking.tile_cols() * entry_bytes;
  blocking.group_cols = static_cast<int>(std::clamp<Index>(kCacheBytes / panel_bytes, 1, 64));
  return blocking;
}

Blocking default_gpu_blocking(const Device& device, Extent extent, Index entry_bytes) {
  const int width = entry_bytes > 4 ? 2 : 4;
  // Large tiles reuse more, but only pay when there are enough to fill the device.
  const bool large = std::min(extent.m, extent.n) >= 128 &&
                     ceil_div(extent.m, 128) * ceil_div(extent.n, 128) >= device.compute_units;
  Blocking blocking{Family::kGpu, 16, 16, large ? 8 : 4, large ? 2 : 1, width, 16};
  while (blocking.group_rows > 1 &&
         find_exceeded_limit({Kernel::kBlocked, blocking}, device, entry_bytes)) {
    blocking.group_rows /= 2;
    blocking.group_cols /= 2;
  }
  return blocking;
}

}  // namespace

std::string KernelChoice::name() const {
  std::string text(kKernelNames[kernel]);
  if (!blocking) return text;
  text += " " + std::string(kFamilyNames[blocking->family]) + " group " +
          to_string(blocking->group_rows) + "x" + to_string(blocking->group_cols) + " block " +
          to_string(blocking->item_rows) + "x" + to_string(blocking->item_vectors) + " width " +
          to_string(blocking->width);
  if (blocking->family == Family::kGpu) text += " depth " + to_string(blocking->depth);
  return text;
}

ShapeClass classify(Extent extent) {
  const auto [m, k, n] = extent;
  if (k <= 32 && 4 * k <= std::min(m, n)) return ShapeClass::kShortK;
  if (m >= 8 * n) return ShapeClass::kTallSkinny;
  return m % 16 == 0 && k % 16 == 0 && n % 16 == 0 ? ShapeClass::kSquare : ShapeClass::kUnaligned;
}

std::optional<std::string> find_flaw(const Blocking& blocking) {
  struct Range {
    const char* name;
    int value;
    int most;
  };
  for (const auto& [name, value, most] :
       {Range{"group_rows", blocking.group_rows, 1024},
        Range{"group_cols", blocking.group_cols, 1024}, Range{"item_rows", blocking.item_rows, 16},
        Range{"item_vectors", blocking.item_vectors, 8}, Range{"width", blocking.width, kMaxWidth},
        Range{"depth", blocking.depth, 256}}) {
    if (value >= 1 && value <= most) continue;
    return std::string(name) + " is " + to_string(value) + " and must be from 1 to " +
           to_string(most);
  }
  if (!std::has_single_bit(static_cast<unsigned>(blocking.width))) {
    return "width must be 1, 2, 4, 8 or 16";
  }
  if (blocking.family == Family::kGpu && blocking.depth % blocking.width != 0) {
    return "depth must be a multiple of width";
  }
  return std::nullopt;
}

std::optional<std::string> find_exceeded_limit(const KernelChoice& choice, const Device& device,
                                               Index entry_bytes) {
  Index items = 1;
  Index local_entries = 0;
  if (choice.kernel == Kernel::kTiled16) {
    items = 256;
    local_entries = 2 * items;
  } else if (choice.blocking && choice.blocking->family == Family::kGpu) {
    const Blocking& blocking = *choice.blocking;
    items = Index{blocking.group_rows} * blocking.group_cols;
    local_entries = blocking.depth * (blocking.tile_rows() + kTilePadding + blocking.tile_cols());
  }
  if (items > device.max_work_group) {
    return "it needs work-groups of " + to_string(items) + " and the device allows " +
           to_string(device.max_work_group);
  }
  if (local_entries * entry_bytes > device.local_memory_bytes) {
    return "it needs " + to_string(local_entries * entry_bytes) +
           " bytes of local memory and the device has " + to_string(device.local_memory_bytes);
  }
  return std::nullopt;
}

Blocking default_blocking(const Device& device, Extent extent, Index entry_bytes) {
  return device.kind == DeviceKind::kCpu ? default_cpu_blocking(device, extent, entry_bytes)
                                         : default_gpu_blocking(device, extent, entry_bytes);
}

std::vector<KernelChoice> tuning_candidates(const Device& device, Index entry_bytes) {
  std::vector<KernelChoice> candidates{{Kernel::kVec4}, {Kernel::kTiled16}};
  const auto add = [&](const Blocking& blocking) {
    candidates.push_back({Kernel::kBlocked, blocking});
  };
  // Plain local tiles, 8×8 and asymmetric, and a small register block.
  add({Family::kGpu, 8, 8, 1, 1, 1, 8});
  add({Family::kGpu, 8, 32, 1, 1, 1, 32});
  add({Family::kGpu, 16, 16, 4, 1, 4, 16});

  if (device.kind != DeviceKind::kCpu) {
    for (const int depth : {8, 16, 32}) {
      add({Family::kGpu, 16, 16, 8, 2, 4, depth});
      add({Family::kGpu, 8, 16, 8, 2, 4, depth});
      add({Family::kGpu, 16, 8, 8, 2, 4, depth});
      add({Family::kGpu, 8, 8, 8, 2, 4, depth});
      add({Family::kGpu, 16, 16, 8, 2, 2, depth});
    }
    return candidates;
  }
  const int width = native_width(device, entry_bytes);
  const int half = std::max(width / 2, 1);
  for (const auto& [rows, vectors, lanes] :
       {std::array{6, 4, width}, {6, 2, width}, {6, 3, width}, {4, 3, width}, {6, 2, half}}) {
    // These share a program, as a CPU's work-group is shaped at launch.
    for (const int panels : {1, 4, 64}) add({Family::kCpu, 16, panels, rows, vectors, lanes});
  }
  return candidates;
}

}  // namespace systolic::gpu
