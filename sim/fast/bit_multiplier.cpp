#include "sim/fast/bit_multiplier.hpp"

#include "sim/fast/pass_multiplier.hpp"
#include "sim/fast/scratch.hpp"

namespace systolic::fast {
namespace {

class BitMultiplier final : public PassMultiplier<Bool> {
 public:
  BitMultiplier(const Problem& problem, void* sums, Operator add)
      : PassMultiplier(problem, sums), tile_(find_bit_tile(add)), runs_(find_runs()) {}

  Shape largest_block() const override { return {kTileRows * 192, 4 * kTileDepth, kMaxCols}; }

  void add_block(const Block& block) const override {
    // Panels are one tile wide, and lie one after the other.
    const Index width = tile_.width_for(ceil_div(block.j.size(), 32));
    const Index tiles = ceil_div(block.j.size(), 32 * width);
    const Index words = tiles * width;
    const auto panels = allocate_scratch<Bits>(words * block.s.size());
    const auto panel_row = [&](Index tile, Index s) {
      return &panels[(tile * block.s.size() + s - block.s.begin) * width];
    };
    alignas(64) Bytes bytes{};
    for (Index s = block.s.begin; s < block.s.end; ++s) {
      read(b(), {s, s + 1}, block.j, bytes.data());
      for (Index tile = 0; tile < tiles; ++tile) {
        runs_.pack_bits(&bytes[32 * tile * width], width, panel_row(tile, s));
      }
    }

    alignas(64) std::array<Bits, kTileRows * kMaxCols / 32> sums;
    alignas(64) Strip strip;
    for_each_piece(block.i, kTileRows, [&](Range rows) {
      for (Index row = 0; row < rows.size(); ++row) {
        std::copy_n(sums_at(rows.begin + row, block.j.begin), block.j.size(), bytes.begin());
        runs_.pack_bits(bytes.data(), words, &sums[row * words]);
      }
      for_each_piece(block.s, kTileDepth, [&](Range steps) {
        spread_strip(rows, steps, strip);
        for (Index tile = 0; tile < tiles; ++tile) {
          tile_.run(width,
                    {strip.data(), steps.size() * Index{sizeof(Bits)}, panel_row(tile, steps.begin),
                     width, steps.size(), &sums[tile * width], words, rows.size(), width});
        }
      });
      for (Index row = 0; row < rows.size(); ++row) {
        runs_.unpack_bits(&sums[row * words], words, bytes.data());
        std::copy_n(bytes.begin(), block.j.size(), sums_at(rows.begin + row, block.j.begin));
      }
    });
  }

 private:
  using Bits = std::uint32_t;
  static constexpr Index kMaxCols = 8 * kMaxTileBytes;
  /// A row of a block as one byte a boolean, padded with false.
  using Bytes = std::array<Bool, kMaxCols>;
  using Strip = std::array<Bits, kTileRows * kTileDepth>;

  static void read(const OperandView<Bool>& operand, Range rows, Range cols, Bool* out) {
    operand.read(rows, cols, out, cols.size());
    operand.replace_absent(rows, cols, 0, out, cols.size());
  }

  /// Each entry of A becomes a mask of all ones or all zeros.
  void spread_strip(Range rows, Range steps, Strip& strip) const {
    alignas(64) std::array<Bool, kTileRows * kTileDepth> bytes;
    read(a(), rows, steps, bytes.data());
    runs_.spread_bits(bytes.data(), rows.size() * steps.size(), strip.data());
  }

  Tile<Bits> tile_;
  Runs runs_;
};

}  // namespace

std::unique_ptr<Multiplier> make_bit_multiplier(const Problem& problem, void* sums, Operator add) {
  return std::make_unique<BitMultiplier>(problem, sums, add);
}

}  // namespace systolic::fast
