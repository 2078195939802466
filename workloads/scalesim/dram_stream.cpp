#include "workloads/scalesim/dram_stream.hpp"

#include <cmath>

#include "workloads/scalesim/quirks.hpp"

namespace systolic::scalesim {
namespace {

Flow flow_of(const LayerRun& run, Operand operand) {
  const Demand& demand = run.memory.demand();
  if (operand == Operand::kOfmap) return dram_writes(run.schedule, demand);
  return operand == Operand::kIfmap ? demand.a_reads : demand.b_reads;
}

Index words_of(const LayerRun& run, Operand operand) {
  if (operand == Operand::kOfmap) {
    return count_sram(run.schedule, run.schedule.total_ticks()).c_writes;
  }
  const DramCounts& traffic = run.memory.traffic();
  return operand == Operand::kIfmap ? traffic.a_read_bytes : traffic.b_read_bytes;
}

}  // namespace

DramStream::DramStream(const LayerRun& run, Operand operand)
    : schedule_(run.schedule),
      timeline_(run),
      is_written_(operand == Operand::kOfmap),
      flow_(flow_of(run, operand)),
      words_(words_of(run, operand)),
      row_words_(run.dram_row_words.at(static_cast<std::size_t>(operand))) {}

bool DramStream::moves_in(Index fold) const {
  return flow_.bytes({fold * schedule_.period(), (fold + 1) * schedule_.period()}) > 0;
}

Index DramStream::words_through(Index stage) const {
  const Stages& stages = timeline_.stages();
  if (stage < 0) return 0;
  if (stage + 1 >= stages.count()) return words_;
  return std::min<Index>(std::llround(flow_.bytes({0, stages.time(stage).end})), words_);
}

void DramStream::go_to_stage_of(Index word) {
  // Mostly it is the next stage, so the search widens from there before it narrows.
  Range stages{stage_, stage_ + 1};
  Range words{stage_words_.end, words_through(stages.end)};
  while (words.end <= word) {
    stages = {stages.end, std::min(stages.end + 2 * stages.size(), timeline_.stages().count() - 1)};
    words = {words.end, words_through(stages.end)};
  }
  while (stages.size() > 1) {
    const Index middle = stages.begin + stages.size() / 2;
    const Index through = words_through(middle);
    (through <= word ? stages.begin : stages.end) = middle;
    (through <= word ? words.begin : words.end) = through;
  }
  stage_ = stages.end;
  stage_words_ = words;
  stage_cycles_ = timeline_.cycles_of(is_written_ ? stage_ + 1 : stage_ - 1);
}

Index DramStream::cycle_of_row(Index row) {
  const Index first = row * row_words_;
  const Index word = is_written_ ? std::min(first + row_words_, words_) - 1 : first;
  if (word >= stage_words_.end) go_to_stage_of(word);
  const __int128_t place = word - stage_words_.begin;
  const Index cycles = std::max<Index>(stage_cycles_.size(), 1);
  const __int128_t scaled = is_written_ ? (place + 1) * cycles - 1 : place * cycles;
  return stage_cycles_.begin + static_cast<Index>(scaled / stage_words_.size());
}

}  // namespace systolic::scalesim
