#include "chip/tiled/batch_time.hpp"

#include <cmath>
#include <numeric>

#include "base/real.hpp"

namespace systolic {
namespace {

/// How many blocks a run of bytes touches on average, if it starts at any multiple of `step`.
double blocks_touched(Index bytes, Index step, Index block) {
  const Index alignment = std::gcd(step, block);
  return real(ceil_div(bytes, alignment) * alignment + block - alignment) / real(block);
}

/// A transfer as DRAM sees it.
struct Footprint {
  Footprint(const TileLoops& loops, const TileMove& move) {
    const TileSetting& setting = loops.setting();
    const Residence& residence = loops.residence(move.matrix);
    const auto [all_rows, all_cols] = setting.in_dram[move.matrix];
    const Index width = setting.element_bytes[move.matrix];
    const bool is_window = setting.has_windows && move.matrix == MatrixRole::kA;
    pitch = all_cols * width;
    whole = all_rows * pitch;
    bytes = move.part.size() * width;
    run = move.cols == all_cols ? bytes : move.cols * width;
    first_row_step = is_window ? pitch : move.rows == all_rows ? 0 : residence.rows[0] * pitch;
    run_step = move.cols == all_cols ? first_row_step : std::gcd(pitch, residence.cols[0] * width);
    if (move.part.size() == move.rows * move.cols) return;
    first_row_step =
        std::gcd(first_row_step, std::max<Index>(move.part.size() / move.cols, 1) * pitch);
    cut_step = std::gcd(bytes, move.rows * move.cols * width);
    if (move.cols == all_cols) run_step = first_row_step = std::gcd(run_step, cut_step);
  }

  double runs() const { return real(bytes) / real(run); }

  double bursts() const {
    // A slice that ends within a burst leaves the rest of it to be fetched again.
    const double shared = cut_step % run == 0 || bytes == run
                              ? 0
                              : 1 - real(std::gcd(std::gcd(cut_step, run), kBurstBytes)) /
                                        real(std::min(run, kBurstBytes));
    return runs() * blocks_touched(run, run_step, kBurstBytes) + shared;
  }

  double rows(Index row_bytes) const {
    const double apart =
        std::max(runs(), 1.0) * blocks_touched(std::min(run, bytes), run_step, row_bytes);
    if (bytes <= run) return std::min(apart, real(ceil_div(whole, row_bytes)));
    const double together = blocks_touched(ceil_div(bytes, run) * pitch, first_row_step, row_bytes);
    return std::min({apart, together, real(ceil_div(whole, row_bytes))});
  }

  Index pitch;
  Index whole;
  Index bytes;
  Index run;
  // The addresses of a run, of the first row and of a slice's ends are multiples of these.
  Index run_step;
  Index first_row_step;
  Index cut_step = 0;
};

}  // namespace

void BatchTime::add_to_pipeline(const TileMove& move) {
  const MemorySystem& memory = loops_.setting().memory;
  const Footprint footprint(loops_, move);
  const double bursts = footprint.bursts();
  double start = bus_;
  if (dram_ == nullptr) {
    bus_ += real(footprint.bytes) / memory.dram_bandwidth.value_or(HUGE_VAL);
  } else {
    if (move.is_store && !is_storing_ && bus_ > 0) {
      const double last_opening = rows_ - dram_->open_gap;
      rows_ = bus_ = std::max(last_opening + dram_->least_open, bus_ + dram_->open) +
                     wait_for_shared_bank() + dram_->close;
    }
    const double rows = footprint.rows(dram_->row_bytes);
    const double busy = bursts * dram_->burst;
    // The controller opens rows only for the bursts that are in its queue.
    rows_ = std::max(rows_,
                     bus_ + dram_->open + dram_->access - real(dram_->queue_depth) * dram_->burst);
    start = std::max(bus_, rows_);
    rows_ += rows * dram_->open_gap;
    bus_ = std::max(start + busy, rows_ - dram_->open_gap + busy / rows);
  }
  is_storing_ = move.is_store;
  kind_ = SharedBankWaits::with(kind_, move);
  if (!memory.sram_banks || move.matrix == MatrixRole::kC) return;
  const double banks = real(*memory.sram_banks);
  const Index padding = loops_.residence(move.matrix).pitch - move.cols;
  const double places = real(move.part.size() + (move.part.size() - 1) / move.cols * padding);
  const double filling = places / banks;
  // Elements are written from the tick in which they arrive, and two scratchpads can share a tick.
  const auto arrival = [&](double time) {
    return dram_ == nullptr ? std::ceil(time * kRoundingSlack) : time;
  };
  // Of bursts that differ in size, the largest counts for more the closer the two rates are.
  const double crossing = bus_ - start;
  const double largest =
      real(std::min({footprint.run, footprint.bytes, kBurstBytes})) / real(footprint.bytes);
  const double burst_share =
      std::lerp(1 / bursts, largest, std::min(crossing, filling) / std::max(crossing, filling));
  const double first_tick = std::max(port_, arrival(start + crossing * burst_share));
  port_ =
      std::max(first_tick + std::ceil(filling), arrival(bus_) + std::ceil(filling * burst_share)) -
      1;
  const double waiting =
      real(kResponseQueueDepth + 1 + (dram_ == nullptr ? 0 : dram_->queue_depth));
  if (dram_ == nullptr || bursts > waiting)
    bus_ =
        std::max(bus_, port_ - waiting * filling / bursts + (dram_ == nullptr ? 0 : dram_->access));
}

Index BatchTime::ticks() const {
  const MemorySystem& memory = loops_.setting().memory;
  if (!memory.depends_on_addresses() || bytes_ == 0) return memory.transfer_ticks(real(bytes_));
  double ticks = std::max(bus_, port_);
  if (dram_ != nullptr) {
    const double last_data =
        bus_ + wait_for_shared_bank() + (is_storing_ ? dram_->write_recovery : 0);
    ticks = dram_->close + dram_->open + dram_->access + std::max(last_data, port_);
  }
  ticks += real(memory.dram_latency);
  // The next batch cannot close a row that has only just been opened.
  if (dram_ != nullptr)
    ticks = std::max(ticks, dram_->close + rows_ - dram_->open_gap + dram_->least_open);
  return static_cast<Index>(std::ceil(std::min(ticks, 0x1p62) * kRoundingSlack));
}

}  // namespace systolic
