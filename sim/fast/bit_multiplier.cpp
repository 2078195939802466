#include "sim/fast/bit_multiplier.hpp"

#include "sim/fast/tile_multiplier.hpp"

namespace systolic::fast {
namespace {

using Bits = std::uint32_t;

constexpr Index kMaxCols = 8 * kMaxTileBytes;
constexpr Word kLowBits = 0x0101010101010101;

/// A row of a tile as one byte a boolean, padded with false.
using Bytes = std::array<Bool, kMaxCols>;

// One multiplication gathers the low bits of eight bytes into one byte, or spreads them again.
void pack_bits(const Bytes& bytes, Index words, Bits* packed) {
  auto* const out = reinterpret_cast<std::uint8_t*>(packed);
  for (Index at = 0; at < words * 4; ++at) {
    Word eight = 0;
    std::memcpy(&eight, &bytes[8 * at], 8);
    out[at] = static_cast<std::uint8_t>(eight * 0x0102040810204080 >> 56U);
  }
}

void unpack_bits(const Bits* packed, Index words, Bytes& bytes) {
  const auto* const in = reinterpret_cast<const std::uint8_t*>(packed);
  for (Index at = 0; at < words * 4; ++at) {
    const Word one_bit_each = in[at] * kLowBits & 0x8040201008040201;
    const Word eight = (one_bit_each + 0x7F * kLowBits) >> 7U & kLowBits;
    std::memcpy(&bytes[8 * at], &eight, 8);
  }
}

class BitMultiplier final : public PassMultiplier<Bool> {
 public:
  BitMultiplier(const Problem& problem, void* sums, Operator add)
      : PassMultiplier(problem, sums), tile_(find_bit_tile(add)) {}

  Shape largest_block() const override { return {kTileRows * 192, 4 * kTileDepth, kMaxCols}; }

  void add_block(const Block& block) const override {
    // Panels are one tile wide, and lie one after the other.
    const Index tiles = ceil_div(block.j.size(), 32 * tile_.cols);
    const Index words = tiles * tile_.cols;
    const auto panels = allocate_scratch<Bits>(words * block.s.size());
    const auto panel_row = [&](Index tile, Index s) {
      return &panels[(tile * block.s.size() + s - block.s.begin) * tile_.cols];
    };
    Bytes bytes{};
    std::array<Bits, kTileRows * kMaxCols / 32> packed{};
    for (Index s = block.s.begin; s < block.s.end; ++s) {
      read(b(), s, block.j, bytes);
      pack_bits(bytes, words, packed.data());
      for (Index tile = 0; tile < tiles; ++tile) {
        std::copy_n(&packed[tile * tile_.cols], tile_.cols, panel_row(tile, s));
      }
    }

    Strip strip{};
    for_each_piece(block.i, kTileRows, [&](Range rows) {
      for (Index row = 0; row < rows.size(); ++row) {
        std::copy_n(sums_at(rows.begin + row, block.j.begin), block.j.size(), bytes.begin());
        pack_bits(bytes, words, &packed[row * words]);
      }
      for_each_piece(block.s, kTileDepth, [&](Range steps) {
        spread_strip(rows, steps, strip);
        for (Index tile = 0; tile < tiles; ++tile) {
          tile_.run(strip.data(), panel_row(tile, steps.begin), steps.size(),
                    &packed[tile * tile_.cols], words);
        }
      });
      for (Index row = 0; row < rows.size(); ++row) {
        unpack_bits(&packed[row * words], words, bytes);
        std::copy_n(bytes.begin(), block.j.size(), sums_at(rows.begin + row, block.j.begin));
      }
    });
  }

 private:
  using Strip = std::array<Bits, kTileRows * kTileDepth>;

  static void read(const OperandView<Bool>& operand, Index row, Range cols, Bytes& bytes) {
    operand.read(operand.offset(row, cols.begin), 1, cols.size(), bytes.data());
    operand.replace_absent(operand.offset(row, cols.begin), 1, cols.size(), 0, bytes.data());
  }

  /// Each entry of A becomes a mask of all ones or all zeros.
  void spread_strip(Range rows, Range steps, Strip& strip) const {
    Bytes bytes;
    for (Index row = 0; row < rows.size(); ++row) {
      read(a(), rows.begin + row, steps, bytes);
      for (Index s = 0; s < steps.size(); ++s) strip[row * kTileDepth + s] = 0U - bytes[s];
    }
  }

  Tile<Bits> tile_;
};

}  // namespace

std::unique_ptr<Multiplier> make_bit_multiplier(const Problem& problem, void* sums, Operator add) {
  return std::make_unique<BitMultiplier>(problem, sums, add);
}

}  // namespace systolic::fast
