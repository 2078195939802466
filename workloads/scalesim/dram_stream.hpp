#pragma once

#include "workloads/scalesim/layer_run.hpp"
#include "workloads/scalesim/timeline.hpp"

namespace systolic::scalesim {

/// When one operand's words cross the DRAM channel, in the rows of its trace. A stage's reads are
/// spread over the stage before it, and its writes over the one after.
class DramStream {
 public:
  /// The run must outlive the stream.
  DramStream(const LayerRun& run, Operand operand);

  Index words() const { return words_; }
  Index row_words() const { return row_words_; }
  Index rows() const { return ceil_div(words_, row_words_); }
  /// False for a fold that finds its part of the operand on chip.
  bool moves_in(Index fold) const;

  /// That of a read's first word or a write's last. Rows must be asked for in rising order.
  Index cycle_of_row(Index row);

 private:
  Index words_through(Index stage) const;
  void go_to_stage_of(Index word);

  const Schedule& schedule_;
  Timeline timeline_;
  bool is_written_;
  Flow flow_;
  Index words_;
  Index row_words_;
  // The stage last asked about: its words, and the cycles in which they move.
  Index stage_ = -1;
  Range stage_words_{0, 0};
  Range stage_cycles_{0, 0};
};

}  // namespace systolic::scalesim
