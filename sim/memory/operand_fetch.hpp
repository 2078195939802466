#pragma once

#include "sim/memory/sequencer.hpp"
#include "sim/memory/storage.hpp"
#include "streams/schedule.hpp"

namespace systolic::clocked_memory {

/// Reads the array's next two edge vectors into its skew buffers, a bank's element a tick. A fold's
/// vectors are all read within its period, so a slot is free as soon as its stage ends.
class OperandFetch : public ClockedModule<OperandFetch> {
 public:
  OperandFetch(const sc_core::sc_module_name& name, Netlist& netlist, Wires& wires,
               ByMatrix<Scratchpad>& pads, const Sequencer& sequencer, const Schedule& schedule,
               const ProductWork& work)
      : ClockedModule(name, netlist),
        wires_(wires),
        pads_(pads),
        sequencer_(sequencer),
        schedule_(schedule),
        convolution_(work.has_windows() ? work.convolution : std::nullopt),
        west_(schedule.fold(0).rows),
        north_(schedule.fold(0).cols) {
    sensitive << wires.compute_until;
  }

  void on_clock() {
    if (asked_until_ == wires_.array_ticks && asked_until_ < wires_.compute_until.read()) {
      ask_for_vectors(asked_until_++);
    }
    std::erase_if(reads_, [&](const Read& read) {
      if (!read.pad->claim(Scratchpad::kArrayPort, read.address, wires_.now)) return false;
      const Staged& cell = read.pad->at(read.address);
      read.lane->push_back(cell.valid ? cell : Staged{});
      return true;
    });
  }

  /// The array has what it needs for its next tick.
  bool ready() const { return asked_until_ > wires_.array_ticks && reads_.empty(); }
  bool has_conflict() const { return !reads_.empty(); }

  Staged take_west(Index row) { return take(west_[row]); }
  Staged take_north(Index col) { return take(north_[col]); }

 private:
  using Lane = std::deque<Staged>;

  struct Read {
    Scratchpad* pad;
    Index address;
    Lane* lane;
  };

  static Staged take(Lane& lane) {
    const Staged operand = lane.at(0);
    lane.pop_front();
    return operand;
  }

  void ask_for_vectors(Index elapsed) {
    if (elapsed / schedule_.period() >= schedule_.folds()) return;
    const Fold fold = schedule_.fold(elapsed / schedule_.period());
    const Index step = elapsed % schedule_.period();
    const TileCompute& compute = sequencer_.compute_at(elapsed);
    const bool streams_b = schedule_.mode().dataflow == Dataflow::kInputStationary;
    for (Index row = 0; row < fold.rows && step < fold.steps; ++row) {
      ask(compute, streams_b, schedule_.term(fold, row, 0, step), west_[row]);
    }
    const bool holds = schedule_.mode().holds_operand();
    // The bottom row's held operand goes first.
    const Index row = holds ? schedule_.array().rows - 1 - step : 0;
    if (holds ? row < 0 || row >= fold.rows : step >= fold.steps) return;
    for (Index col = 0; col < fold.cols; ++col) {
      ask(compute, !streams_b, schedule_.term(fold, row, col, step), north_[col]);
    }
  }

  void ask(const TileCompute& compute, bool is_b, Term term, Lane& lane) {
    const MatrixRole matrix = is_b ? MatrixRole::kB : MatrixRole::kA;
    Element at = is_b ? Element{term.s, term.j} : Element{term.i, term.s};
    if (convolution_ && !is_b) {
      const auto input = convolution_->input_index(at.row, at.col);
      if (!input) return lane.push_back({0, true, true});
      at = {*input / convolution_->channels, *input % convolution_->channels};
    }
    reads_.push_back({&pads_[matrix], compute.tiles[matrix].address_of(at.row, at.col), &lane});
  }

  Wires& wires_;
  ByMatrix<Scratchpad>& pads_;
  const Sequencer& sequencer_;
  const Schedule& schedule_;
  std::optional<Convolution> convolution_;
  std::vector<Lane> west_;
  std::vector<Lane> north_;
  std::vector<Read> reads_;
  Index asked_until_ = 0;
};

}  // namespace systolic::clocked_memory
