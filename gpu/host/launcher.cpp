#include "gpu/host/launcher.hpp"

#include <algorithm>

namespace systolic::gpu {
namespace {

/// The second buffer of `multipass`, or the packed panels of the CPU family.
Index scratch_bytes(const Plan& plan, Extent chunk) {
  if (plan.choice.kernel == Kernel::kMultipass) {
    return chunk.m * chunk.n * plan.arithmetic.sum_bytes();
  }
  const auto& blocking = plan.choice.blocking;
  if (!blocking || blocking->family != Family::kCpu) return 0;
  const Index panel_cols = Index{blocking->item_vectors} * blocking->width;
  return chunk.k * ceil_div(chunk.n, panel_cols) * panel_cols * plan.arithmetic.entry_bytes();
}

/// Halves the longer side of whichever matrix is too large, until none is.
Extent chunk_extent(const Plan& plan, Extent extent, Index device_limit) {
  const Index most_operands = plan.chunk_bytes / byte_size(plan.arithmetic.dtype);
  const Index most_sums = plan.chunk_bytes / plan.arithmetic.sum_bytes();
  const auto halve_longer = [](Index& rows, Index& cols) {
    Index& longer = rows >= cols ? rows : cols;
    longer = ceil_div(longer, 2);
  };
  Index m = extent.m;
  Index k = extent.k;
  Index n = extent.n;
  while (m * n > most_sums) halve_longer(m, n);
  while (m * k > most_operands) halve_longer(m, k);
  while (k * n > most_operands || (k * n > 1 && scratch_bytes(plan, {m, k, n}) > device_limit)) {
    halve_longer(k, n);
  }
  return {m, k, n};
}

/// An operand's buffers, and the region that they hold.
class ResidentOperand {
 public:
  ResidentOperand(Runtime& runtime, const Operand& operand, std::array<Slot, 2> slots,
                  Index elements, DType dtype)
      : runtime_(runtime),
        operand_(operand),
        values_(runtime.buffer(slots[0], elements * byte_size(dtype))),
        mask_(operand.mask ? runtime.buffer(slots[1], elements) : nullptr) {}

  cl_mem values() const { return values_; }
  cl_mem mask() const { return mask_; }

  /// Returns whether anything had to be copied.
  bool hold(Region region) {
    if (region == held_) return false;
    upload(runtime_, operand_.values, region, values_);
    if (operand_.mask) upload(runtime_, *operand_.mask, region, mask_);
    held_ = region;
    return true;
  }

 private:
  Runtime& runtime_;
  const Operand& operand_;
  cl_mem values_;
  cl_mem mask_;
  Region held_;
};

/// Launches the planned kernel on chunks no larger than `largest`.
class Launcher {
 public:
  Launcher(Runtime& runtime, const Plan& plan, Extent largest, const Operand& a, const Operand& b)
      : runtime_(runtime),
        plan_(plan),
        program_(runtime.program(product_source(plan.arithmetic, plan.choice))),
        a_(runtime, a, {Slot::kA, Slot::kMaskOfA}, largest.m * largest.k, plan.arithmetic.dtype),
        b_(runtime, b, {Slot::kB, Slot::kMaskOfB}, largest.k * largest.n, plan.arithmetic.dtype),
        sums_(runtime.buffer(Slot::kC, largest.m * largest.n * plan.arithmetic.sum_bytes())) {
    if (const Index bytes = scratch_bytes(plan, largest); bytes > 0) {
      scratch_ = runtime.buffer(Slot::kScratch, bytes);
    }
  }

  cl_mem sums() const { return sums_; }

  /// Folds steps `first` to `first + steps` of k into the sums of a region of C. They go on from
  /// the earlier steps' sums, since adding partial sums afterwards would change the bits.
  void accumulate(Region outputs, Index first, Index steps) {
    a_.hold({outputs.top, first, outputs.rows, steps});
    const bool b_is_new = b_.hold({first, outputs.left, steps, outputs.cols});
    chunk_ = {outputs.rows, steps, outputs.cols};
    resume_ = first > 0;
    const auto [m, k, n] = chunk_;

    if (const auto& blocking = plan_.choice.blocking) return launch_blocked(*blocking, b_is_new);
    switch (plan_.choice.kernel) {
      case Kernel::kMultipass:
        return launch_passes();
      case Kernel::kVec4:
        return launch(flat_grid(m * ceil_div(n, 4)));
      case Kernel::kTiled16:
        return launch({{ceil_div(n, 16), ceil_div(m, 16)}, {16, 16}});
      default:
        return launch(flat_grid(m * n));
    }
  }

 private:
  Grid flat_grid(Index items) const {
    const Index group = runtime_.group_size(64);
    return {{ceil_div(items, group), 1}, {group, 1}};
  }

  void launch(Grid grid, std::initializer_list<Argument> extra = {}) {
    std::vector<Argument> arguments{chunk_.m,    chunk_.k,  chunk_.n, a_.values(),   a_.mask(),
                                    b_.values(), b_.mask(), sums_,    Index{resume_}};
    for (const Argument& argument : extra) arguments.push_back(argument);
    runtime_.launch(program_, function_name(plan_.choice), grid, arguments);
  }

  void launch_passes() {
    const Index slice = std::min(plan_.slice, chunk_.k);
    for (Index first = 0; first < chunk_.k; first += slice) {
      std::swap(sums_, scratch_);
      launch(flat_grid(chunk_.m * chunk_.n), {scratch_, first, std::min(slice, chunk_.k - first)});
      resume_ = true;
    }
  }

  void launch_blocked(const Blocking& blocking, bool b_is_new) {
    const Index down = ceil_div(chunk_.m, blocking.tile_rows());
    const Index across = ceil_div(chunk_.n, blocking.tile_cols());
    if (blocking.family == Family::kGpu) {
      return launch({{across, down}, {blocking.group_cols, blocking.group_rows}});
    }
    if (b_is_new) {
      constexpr Index kBand = 16;
      runtime_.launch(program_, "pack_panels", {{ceil_div(chunk_.k, kBand), 1}},
                      {{chunk_.k, chunk_.n, b_.values(), b_.mask(), scratch_, kBand}});
    }
    launch({{down, across}}, {scratch_, Index{blocking.group_rows}, Index{blocking.group_cols}});
  }

  Runtime& runtime_;
  const Plan& plan_;
  cl_program program_;
  ResidentOperand a_;
  ResidentOperand b_;
  cl_mem sums_;
  cl_mem scratch_ = nullptr;
  Extent chunk_;
  bool resume_ = false;
};

}  // namespace

Index run_product(Runtime& runtime, const Plan& plan, Extent extent, const Operand& a,
                  const Operand& b, const Destination& c) {
  const auto [m, k, n] = extent;
  const Extent chunk = chunk_extent(plan, extent, buffer_limit(runtime.device()));
  Launcher launcher(runtime, plan, chunk, a, b);
  Index chunks = 0;
  for (Index left = 0; left < n; left += chunk.n) {
    for (Index top = 0; top < m; top += chunk.m) {
      const Region outputs{top, left, std::min(chunk.m, m - top), std::min(chunk.n, n - left)};
      for (Index first = 0; first < k; first += chunk.k, ++chunks) {
        launcher.accumulate(outputs, first, std::min(chunk.k, k - first));
      }
      download(runtime, launcher.sums(), c, outputs);
    }
  }
  return chunks;
}

}  // namespace systolic::gpu
