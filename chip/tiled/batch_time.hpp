#pragma once

#include "chip/tiled/shared_bank_waits.hpp"

namespace systolic {

/// How long one stage's transfers take. Over a simple channel to scratchpads without banks that is
/// exact. Otherwise it is what to expect of a pipeline that opens rows, moves bursts and fills
/// banks, wherever the tiles happen to lie.
class BatchTime {
 public:
  /// `dram` is null for the simple channel.
  BatchTime(const TileLoops& loops, const DramTimings* dram, const SharedBankWaits* waits = nullptr)
      : loops_(loops), dram_(dram), waits_(waits) {}

  void add(const TileMove& move) {
    bytes_ += move.part.size() * loops_.setting().element_bytes[move.matrix];
    if (loops_.setting().memory.depends_on_addresses()) add_to_pipeline(move);
  }

  Index bytes() const { return bytes_; }
  Index ticks() const;

 private:
  void add_to_pipeline(const TileMove& move);

  double wait_for_shared_bank() const { return waits_ == nullptr ? 0 : waits_->mean(kind_); }

  const TileLoops& loops_;
  const DramTimings* dram_;
  const SharedBankWaits* waits_;
  SharedBankWaits::Kind kind_ = 0;
  Index bytes_ = 0;
  bool is_storing_ = false;
  // When each part of the pipeline is next free, less the DRAM's fixed delays.
  double rows_ = 0;
  double bus_ = 0;
  double port_ = 0;
};

}  // namespace systolic
