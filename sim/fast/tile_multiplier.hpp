#pragma once

#include <hwy/aligned_allocator.h>

#include <cstring>
#include <new>
#include <vector>

#include "sim/fast/pass_multiplier.hpp"
#include "sim/fast/tile_plan.hpp"

namespace systolic::fast {

/// Vector-aligned scratch memory, not initialised.
template <class T>
auto allocate_scratch(Index count) {
  auto memory = hwy::AllocateAligned<T>(count);
  if (!memory) throw std::bad_alloc();
  return memory;
}

/// A tuned pair. B is packed into panels one tile wide that stay in the L2 cache, and A into
/// strips one tile high that stay in L1.
template <class T>
class TileMultiplier final : public PassMultiplier<T> {
 public:
  TileMultiplier(const Problem& problem, void* sums, const TilePlan<T>& plan)
      : PassMultiplier<T>(problem, sums), plan_(plan) {}

  Shape largest_block() const override { return {kTileRows * 192, kTileDepth, 2048 / sizeof(T)}; }

  void add_block(const Block& block) const override {
    const Index width = plan_.tile.cols;
    const Index depth = block.s.size();
    const auto panels = allocate_scratch<T>(ceil_div(block.j.size(), width) * width * depth);
    const auto panel = [&](Range cols) { return &panels[(cols.begin - block.j.begin) * depth]; };
    for (Index s = 0; s < depth; ++s) {
      for_each_piece(block.j, width, [&](Range cols) {
        T* const packed = panel(cols) + s * width;
        pack(this->b(), block.s.begin + s, cols, packed);
        std::fill(packed + cols.size(), packed + width, packed[0]);
      });
    }
    std::vector<Range> busy_panels;
    for_each_piece(block.j, width, [&](Range cols) {
      if (!adds_nothing(panel(cols), depth * width)) busy_panels.push_back(cols);
    });
    if (busy_panels.empty()) return;
    // Rows past the block's end hold zeros or an earlier strip's values; their sums are dropped.
    std::array<T, kTileRows * kTileDepth> strip{};
    for_each_piece(block.i, kTileRows, [&](Range rows) {
      bool is_idle = true;
      for (Index row = 0; row < rows.size(); ++row) {
        pack(this->a(), rows.begin + row, block.s, &strip[row * kTileDepth]);
        is_idle = is_idle && adds_nothing(&strip[row * kTileDepth], depth);
      }
      if (is_idle) return;
      for (const Range cols : busy_panels) run_tile(strip.data(), panel(cols), depth, rows, cols);
    });
  }

 private:
  bool adds_nothing(const T* packed, Index count) const {
    const T absent = plan_.packs_infinities ? clamp_infinity(plan_.absent) : plan_.absent;
    // Every value equals the next exactly when the run equals itself one place on.
    return plan_.skips_absent && packed[0] == absent &&
           std::memcmp(packed, packed + 1, (count - 1) * sizeof(T)) == 0;
  }

  static T clamp_infinity(T value) {
    return std::clamp<T>(value, -kPackedInfinity<T>, kPackedInfinity<T>);
  }

  void pack(const OperandView<T>& operand, Index row, Range cols, T* out) const {
    const Index offset = operand.offset(row, cols.begin);
    const Index count = cols.size();
    if (plan_.counts_entries) {
      std::fill_n(out, count, T{1});
    } else {
      operand.read(offset, 1, count, out);
    }
    operand.replace_absent(offset, 1, count, plan_.absent, out);
    if (!plan_.packs_infinities) return;
    for (Index at = 0; at < count; ++at) {
      out[at] = clamp_infinity(out[at]);
    }
  }

  void run_tile(const T* strip, const T* panel, Index depth, Range rows, Range cols) const {
    const Index width = plan_.tile.cols;
    const Index stride = this->sums_stride();
    T* const sums = this->sums_at(rows.begin, cols.begin);
    if (rows.size() == kTileRows && cols.size() == width) {
      return plan_.tile.run(strip, panel, depth, sums, stride);
    }
    std::array<T, kTileRows * kMaxTileBytes / sizeof(T)> ragged{};
    for (Index row = 0; row < rows.size(); ++row) {
      std::copy_n(sums + row * stride, cols.size(), &ragged[row * width]);
    }
    plan_.tile.run(strip, panel, depth, ragged.data(), width);
    for (Index row = 0; row < rows.size(); ++row) {
      std::copy_n(&ragged[row * width], cols.size(), sums + row * stride);
    }
  }

  TilePlan<T> plan_;
};

}  // namespace systolic::fast
