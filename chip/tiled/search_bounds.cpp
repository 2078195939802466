#include "chip/tiled/search_bounds.hpp"

#include <cmath>

#include "base/real.hpp"

namespace systolic {
namespace {

using enum Dimension;
using enum MatrixRole;

constexpr double kMostBytes = 0x1p60;

}  // namespace

/// The least that a matrix asks of its scratchpad and of the channel.
struct SearchBounds::Passage {
  double tile = 0;  // In bytes, as the next two.
  double once = 0;
  double room = 0;
  double crossings = 1;
  double transfers = 1;
  /// The loop that comes back to its tiles, if any. Its first iteration bears all the first loads.
  const SizeRange* revisiting = nullptr;
  Dimension revisiting_dimension = kM;
  bool is_sliced = false;
};

SearchBounds::SearchBounds(const TileSetting& setting, const Chip& chip, const Schedule& untiled)
    : setting_(setting),
      chip_(chip),
      untiled_(untiled),
      objective_(chip.mapping.objective.value_or(Objective::kTicks)),
      byte_ticks_(1 / chip.peak_bandwidth().value_or(HUGE_VAL)),
      latency_(real(chip.memory.dram_latency)) {
  if (const auto dram = chip.dram_timings()) latency_ += dram->close + dram->open + dram->access;
}

SearchBounds::Passage SearchBounds::passage(const TilingBox& box, MatrixRole matrix) const {
  const auto [down, across] = TileSetting::kSides[matrix];
  const bool is_window = !setting_.spans(matrix, across);
  const SizeRange& rows = *box.sizes[down];
  const double width = real(setting_.element_bytes[matrix]);
  const double all_cols = real(setting_.in_dram[matrix].second);
  Passage passage;
  passage.tile = width * (is_window ? rows.window * all_cols
                                    : real(rows.smallest) * real(box.sizes[across]->smallest));
  passage.once = width * all_cols * (is_window ? rows.all_windows : real(setting_.sides[down]));
  double inside = passage.tile;  // What the loops so far run through.
  double sweep = 0;
  double revisits = 1;
  for (std::size_t loop = 3; loop-- > 0;) {
    const Dimension dimension = box.order[loop];
    const SizeRange& size = *box.sizes[dimension];
    if (size.tiles == 1) continue;
    if (setting_.spans(matrix, dimension)) {
      passage.transfers *= size.tiles;
      inside =
          is_window ? passage.once : inside / real(size.smallest) * real(setting_.sides[dimension]);
    } else if (passage.transfers == 1) {
      passage.is_sliced = true;
    } else {
      passage.revisiting = &size;
      passage.revisiting_dimension = dimension;
      revisits *= size.tiles;
      sweep = inside;
    }
  }
  passage.room = passage.tile * std::min(passage.transfers, 2.0);
  if (sweep * kRoundingSlack > real(setting_.capacity[matrix])) {
    passage.crossings = revisits;
    passage.transfers *= revisits;
  }
  return passage;
}

SramCounts SearchBounds::sram_counts(const TilingBox& box) const {
  const auto [m, k, n] = setting_.work.shape;
  const auto folds = [&](Dimension dimension) {
    return static_cast<Index>(box.sizes[dimension]->folds);
  };
  return {m * k * folds(kN), k * n * folds(kM), m * n * folds(kK), m * n * (folds(kK) - 1)};
}

double SearchBounds::ticks(const TilingBox& box, const ByMatrix<Passage>& passages) const {
  const auto [row, col, step] = setting_.along;
  const FoldTiming timing = setting_.timing(box.sizes[step]->smallest);
  const double tail = real(timing.span - timing.period);
  const double steady =
      box.sizes[row]->folds * box.sizes[col]->folds * box.sizes[step]->stream_ticks;
  double array = steady + tail;
  if (const auto banks = setting_.memory.sram_banks) {
    const SramCounts reads = sram_counts(box);
    const Index a_reads = setting_.has_windows ? 0 : reads.a_reads;
    const bool streams_b = setting_.mode.dataflow == Dataflow::kInputStationary;
    // The ticks on which nothing streams are needed besides.
    const double unstreamed = box.sizes[row]->folds * box.sizes[col]->folds *
                              (box.sizes[step]->stream_ticks - real(setting_.sides[step]));
    const Index streamed = !setting_.mode.holds_operand() ? std::max(a_reads, reads.b_reads)
                           : streams_b                    ? reads.b_reads
                                                          : a_reads;
    array = std::max({array, real(std::max(a_reads, reads.b_reads)) / real(*banks),
                      real(streamed) / real(*banks) + unstreamed + tail});
  }
  const double first_fill = latency_ + (passages[kA].tile + passages[kB].tile) * byte_ticks_;
  const double last_store = box.sizes[kM]->last_size * box.sizes[kN]->last_size *
                            real(setting_.element_bytes[kC]) * byte_ticks_;
  const double write_back = latency_ + last_store;
  double least =
      std::ceil(first_fill * kRoundingSlack) + array + std::ceil(write_back * kRoundingSlack);

  double bytes = passages[kC].once * (2 * passages[kC].crossings - 1);
  double loads = 0;
  for (const MatrixRole matrix : {kA, kB}) {
    const Passage& passage = passages[matrix];
    bytes += passage.once * passage.crossings;
    loads += passage.once * passage.crossings;
    if (passage.revisiting == nullptr || passage.is_sliced) continue;
    const SizeRange& loop = *passage.revisiting;
    const Index side = setting_.fold_size(passage.revisiting_dimension, loop.largest);
    const double share = std::min(real(ceil_div(loop.largest, side)) / loop.folds, 1.0);
    least = std::max(least, passage.once * byte_ticks_ + steady * (1 - share) + tail + write_back);
  }
  const double load_batches = std::max(passages[kA].transfers, passages[kB].transfers);
  const double batches = std::max(load_batches, passages[kC].transfers) + 1;
  // After the last load, a whole stage and the write-back are still to come.
  return std::max({least, bytes * byte_ticks_ + batches * latency_,
                   loads * byte_ticks_ + load_batches * latency_ + tail + write_back});
}

Rank SearchBounds::of(const TilingBox& box) const {
  constexpr Rank kNone{HUGE_VAL, HUGE_VAL};
  if (!setting_.mode.holds_operand() && box.sizes[kK]->tiles > 1 &&
      (box.sizes[kM]->smallest > setting_.array.rows ||
       box.sizes[kN]->smallest > setting_.array.cols)) {
    return kNone;
  }
  ByMatrix<Passage> passages;
  ByMatrix<Index> bytes;
  for (const MatrixRole matrix : kMatrixRoles) {
    const Passage& found = passages[matrix] = passage(box, matrix);
    if (found.room > real(setting_.capacity[matrix]) || found.once * found.crossings > kMostBytes) {
      return kNone;
    }
    bytes[matrix] = static_cast<Index>(found.once * found.crossings);
  }
  return rank(box, std::ceil(ticks(box, passages) * kRoundingSlack),
              {bytes[kA], bytes[kB], bytes[kC], bytes[kC] - static_cast<Index>(passages[kC].once)});
}

Rank SearchBounds::rank(const TilingBox& box, double ticks, const DramCounts& traffic) const {
  if (objective_ == Objective::kTicks) return {ticks, real(traffic.total())};
  if (objective_ == Objective::kTraffic) return {real(traffic.total()), ticks};
  const auto [m, k, n] = setting_.work.shape;
  return {estimate_energy(chip_.energy, untiled_, setting_.work.dtype,
                          {{}, sram_counts(box), {m * k * n}}, traffic, setting_.memory.sram_bytes)
              .total(),
          ticks};
}

}  // namespace systolic
