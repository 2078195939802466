#pragma once

#include <cstring>
#include <vector>

#include "sim/fast/pass_multiplier.hpp"
#include "sim/fast/scratch.hpp"
#include "sim/fast/tile_plan.hpp"

namespace systolic::fast {

/// A tuned pair. B is packed into panels one tile wide that stay in the L2 cache. A is taken in
/// strips one tile high that stay in L1, and is packed only if its values must change.
template <class T>
class TileMultiplier final : public PassMultiplier<T> {
 public:
  TileMultiplier(const Problem& problem, void* sums, const TilePlan<T>& plan)
      : PassMultiplier<T>(problem, sums),
        plan_(plan),
        steps_at_once_(plan.pairs_steps ? 2 : 1),
        runs_(find_runs()) {}

  Shape largest_block() const override {
    // Where a matrix is read once, it is read in long runs, for the prefetcher's sake.
    const Index cols = 2048 / sizeof(T);
    if (reads_b_once()) return {kTileRows, 2 * kBandRows, 8 * cols};
    const bool is_narrow = this->sums_stride() <= cols / 16 && !must_pack(this->a());
    return {kTileRows * 192, kTileDepth * (is_narrow ? 16 : steps_at_once_), cols};
  }

  void add_block(const Block& block) const override {
    const Index depth = ceil_div(block.s.size(), steps_at_once_);
    const auto memory = allocate_scratch<T>((block.j.size() + plan_.tile.narrowest) * depth);
    const std::vector<Panel> panels = pack_panels(block, depth, memory.get());
    if (panels.empty()) return;
    StripMemory strip;
    for_each_piece(block.i, kTileRows, [&](Range rows) {
      TileJob<T> job{.depth = depth, .c_stride = this->sums_stride(), .rows = rows.size()};
      if (!take_strip(rows, block.s, strip, job)) return;
      for (const Panel& panel : panels) {
        job.b =
            panel.packed != nullptr ? panel.packed : in_place_at(this->b(), block.s, panel.cols);
        job.b_stride = panel.packed != nullptr ? panel.width : this->sums_stride();
        job.c = this->sums_at(rows.begin, panel.cols.begin);
        job.cols = panel.cols.size();
        plan_.tile.run(panel.width, job);
      }
    });
  }

 private:
  // B is read this many rows at a time, which is in order enough for the prefetcher.
  static constexpr Index kBandRows = 8;

  struct Panel {
    Range cols;
    Index width = 0;
    T* packed = nullptr;  // Null if B is read where it lies.
  };

  struct StripMemory {
    alignas(64) std::array<T, 2 * kTileRows * kTileDepth> wide;
    alignas(64) std::array<std::int16_t, 2 * kTileRows * kTileDepth + 1> halves;
  };

  /// Leaves out the panels that add nothing.
  std::vector<Panel> pack_panels(const Block& block, Index depth, T* memory) const {
    std::vector<Panel> panels;
    for (Index col = block.j.begin; col < block.j.end; col += panels.back().width) {
      const Index width = plan_.tile.width_for(block.j.end - col);
      const bool in_place = reads_b_once() && !must_pack(this->b()) && col + width <= block.j.end;
      panels.push_back({block.j.within({col, col + width}), width,
                        in_place ? nullptr : memory + (col - block.j.begin) * depth});
    }
    for_each_piece(block.s, kBandRows, [&](Range steps) {
      const Index done = (steps.begin - block.s.begin) / steps_at_once_;
      for (const Panel& panel : panels) {
        if (panel.packed != nullptr) pack_band(steps, panel, panel.packed + done * panel.width);
      }
    });
    std::erase_if(panels, [&](const Panel& panel) {
      return panel.packed != nullptr && adds_nothing(panel.packed, depth * panel.width);
    });
    return panels;
  }

  void pack_band(Range steps, const Panel& panel, T* out) const {
    alignas(64) std::array<T, kBandRows * kMaxTileBytes / sizeof(T)> unpaired;
    T* const band = plan_.pairs_steps ? unpaired.data() : out;
    if (panel.cols.size() < panel.width) std::fill_n(band, steps.size() * panel.width, absent());
    pack(this->b(), steps, panel.cols, band, panel.width);
    if constexpr (std::is_same_v<T, std::int32_t>) {
      if (!plan_.pairs_steps) return;
      // An odd last step is paired with zeros, so what lies beside it in A does not matter.
      if (steps.size() % 2 != 0) std::fill_n(band + steps.size() * panel.width, panel.width, 0);
      for (Index s = 0; s < steps.size(); s += 2, out += panel.width) {
        runs_.pair(band + s * panel.width, band + (s + 1) * panel.width, panel.width, out);
      }
    }
  }

  bool reads_b_once() const { return this->a().matrix().rows() <= kTileRows; }

  bool must_pack(const OperandView<T>& operand) const {
    return operand.in_place() == nullptr || plan_.counts_entries || plan_.packs_infinities ||
           plan_.pairs_steps;
  }

  static const T* in_place_at(const OperandView<T>& operand, Range rows, Range cols) {
    return operand.in_place() + operand.offset(rows.begin, cols.begin);
  }

  /// Points the job at those rows of A. False if they add nothing.
  bool take_strip(Range rows, Range steps, StripMemory& memory, TileJob<T>& job) const {
    const T* values = memory.wide.data();
    Index stride = steps.size();
    if (must_pack(this->a())) {
      pack(this->a(), rows, steps, memory.wide.data(), stride);
    } else {
      values = in_place_at(this->a(), rows, steps);
      stride = this->a().matrix().cols();
    }
    job.a = values;
    job.a_stride_bytes = stride * sizeof(T);
    if constexpr (std::is_same_v<T, std::int32_t>) {
      if (plan_.pairs_steps) {
        runs_.halve(values, rows.size() * stride, memory.halves.data());
        memory.halves[rows.size() * stride] = 0;
        job.a = memory.halves.data();
        job.a_stride_bytes /= 2;
      }
    }
    for (Index row = 0; row < rows.size(); ++row) {
      if (!adds_nothing(values + row * stride, steps.size())) return true;
    }
    return false;
  }

  void pack(const OperandView<T>& operand, Range rows, Range cols, T* out, Index stride) const {
    const auto change_each = [&](const auto& change) {
      for (Index row = 0; row < rows.size(); ++row) {
        for (T& value : std::span(out + row * stride, cols.size())) value = change(value);
      }
    };
    operand.read(rows, cols, out, stride);
    if (plan_.counts_entries) change_each([](T /*value*/) { return T{1}; });
    if (plan_.packs_infinities) change_each(clamp_infinity);
    operand.replace_absent(rows, cols, absent(), out, stride);
  }

  bool adds_nothing(const T* packed, Index count) const {
    // Every value equals the next exactly when the run equals itself one place on.
    return plan_.skips_absent && packed[0] == absent() &&
           std::memcmp(packed, packed + 1, (count - 1) * sizeof(T)) == 0;
  }

  T absent() const { return plan_.packs_infinities ? clamp_infinity(plan_.absent) : plan_.absent; }

  static T clamp_infinity(T value) {
    return std::clamp<T>(value, -kPackedInfinity<T>, kPackedInfinity<T>);
  }

  TilePlan<T> plan_;
  Index steps_at_once_;
  Runs runs_;
};

}  // namespace systolic::fast
