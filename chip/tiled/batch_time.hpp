#pragma once

#include "chip/tiled/tile_loops.hpp"

namespace systolic {

/// How long one stage's transfers take. Over a simple channel to scratchpads without banks that is
/// exact. Otherwise it is what to expect of a pipeline that opens rows, moves bursts and fills
/// banks, wherever the tiles happen to lie.
class BatchTime {
 public:
  /// `dram` is null for the simple channel.
  BatchTime(const TileLoops& loops, const DramTimings* dram) : loops_(loops), dram_(dram) {}

  void add(const TileMove& move) {
    bytes_ += move.part.size() * loops_.setting().element_bytes[move.matrix];
    if (loops_.setting().memory.depends_on_addresses()) add_to_pipeline(move);
  }

  Index bytes() const { return bytes_; }
  Index ticks() const;

 private:
  void add_to_pipeline(const TileMove& move);

  double wait_for_shared_bank() const;

  /// The rows that the latest transfer opened.
  struct Openings {
    double count = 0;
    double bus_ticks_each = 0;
    double per_stripe = 0;
    double earlier_per_stripe = 1;
    double earlier = 0;  // Those of other matrices since all were closed.
  };

  const TileLoops& loops_;
  const DramTimings* dram_;
  Index bytes_ = 0;
  bool is_storing_ = false;
  // When each part of the pipeline is next free, less the DRAM's fixed delays.
  double rows_ = 0;
  double bus_ = 0;
  double port_ = 0;
  Openings openings_;
};

}  // namespace systolic
