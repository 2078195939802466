#include "report/page/recording_data.hpp"

#include "workloads/product/activity.hpp"

namespace systolic::page {
namespace {

/// How many ticks ahead the page can show an edge port's stream.
constexpr Index kQueueDepth = 48;

Range schedule_ticks(const Recording& recording) {
  return {recording.frames.front().schedule_tick(), recording.frames.back().schedule_tick() + 1};
}

void append_staged(std::string& codes, Staged staged, Encoding encoding, ValueTable& values) {
  if (!staged.full) {
    ValueTable::append_nothing(codes);
  } else if (!staged.valid) {
    ValueTable::append_absent(codes);
  } else {
    values.append(codes, staged.value, encoding);
  }
}

Json registers_data(const Recording& recording, const EdgeStreams& streams, ValueTable& values) {
  const PeMode mode = streams.schedule().mode();
  const Encoding operands = streams.problem().semiring().operand_encoding();
  const Encoding sums = streams.problem().semiring().sum_encoding();
  std::string a;
  std::string b;
  std::string acc;
  std::string shadow;
  std::string transit;
  std::string flags;
  for (const Snapshot& frame : recording.frames) {
    for (const PeRegisters& pe : frame.pes) {
      append_staged(a, {pe.a, pe.a_valid, true}, operands, values);
      append_staged(b, {pe.b, pe.b_valid, true}, operands, values);
      values.append(acc, pe.acc, sums);
      flags += static_cast<char>('0' + (pe.acc_present ? 1 : 0) + (pe.done ? 2 : 0));
      if (!mode.holds_operand() && !mode.shifts_results()) continue;
      append_staged(shadow, pe.shadow, mode.holds_operand() ? operands : sums, values);
      append_staged(transit, pe.transit, mode.holds_operand() ? operands : sums, values);
    }
  }
  return {{"a", a},        {"b", b}, {"acc", acc}, {"shadow", shadow}, {"transit", transit},
          {"flags", flags}};
}

/// What reaches the window's edges on each tick, having entered the array some ticks before.
Json queues_data(const Recording& recording, const EdgeStreams& streams, ValueTable& values) {
  const auto [rows, cols] = recording.window.pes;
  const Range ticks = schedule_ticks(recording);
  const auto append = [&](std::string& codes, const auto& feed, bool arrives) {
    append_staged(codes, {feed.link.operand, feed.element && arrives, feed.link.valid},
                  streams.problem().semiring().operand_encoding(), values);
  };
  std::string west;
  std::string north;
  for (Index tick = ticks.begin; tick < ticks.end + kQueueDepth; ++tick) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      append(west, streams.west(row, tick - cols.begin), true);
    }
    for (Index col = cols.begin; col < cols.end; ++col) {
      const Feed<ColumnLink> feed = streams.north(col, tick - rows.begin);
      append(north, feed, !feed.link.load || feed.link.hops >= rows.begin);
    }
  }
  return {{"depth", kQueueDepth}, {"west", west}, {"north", north}};
}

/// The ticks at which the slots that the window holds, or has just summed, entered the array.
Range entry_ticks(const Recording& recording) {
  const auto [rows, cols] = recording.window.pes;
  const Range ticks = schedule_ticks(recording);
  return {ticks.begin - 1 - (rows.end - 1) - (cols.end - 1), ticks.end - rows.begin - cols.begin};
}

Json slots_data(const Schedule& schedule, Range entered) {
  Json slots = Json::array();
  for (Index tick = entered.begin; tick < entered.end; ++tick) {
    const auto slot = schedule.latest_slot(tick, 0);
    slots.push_back(slot ? Json{slot->fold, slot->step} : Json());
  }
  return slots;
}

Json folds_data(const Schedule& schedule, Range entered) {
  const auto fold_entering = [&](Index tick) {
    return schedule.latest_slot(tick, 0).value_or(Slot{}).fold;
  };
  const Index end = std::min(fold_entering(entered.end + schedule.lead()) + 1, schedule.folds());
  const Index computing =
      schedule.stream_length() + schedule.array().rows + schedule.array().cols - 1;
  Json folds = Json::array();
  for (Index index = fold_entering(entered.begin); index < end; ++index) {
    const Fold fold = schedule.fold(index);
    const Index start = index * schedule.period();
    const Index loaded = start + schedule.lead();
    folds.push_back({{"index", index},
                     {"top", fold.first_row},
                     {"left", fold.first_col},
                     {"rows", fold.rows},
                     {"cols", fold.cols},
                     {"firstStep", fold.first_step},
                     {"steps", fold.steps},
                     {"edges", {start, loaded, loaded + computing, start + schedule.span()}}});
  }
  return folds;
}

void include(Range& range, Index value) {
  range = range.size() == 0 ? Range{value, value + 1}
                            : Range{std::min(range.begin, value), std::max(range.end, value + 1)};
}

}  // namespace

Json recording_data(const Recording& recording, const EdgeStreams& streams, ValueTable& values) {
  const Schedule& schedule = streams.schedule();
  const auto& [ticks, pes] = recording.window;
  Json frame_ticks = Json::array();
  Json phases = Json::array();
  for (const Snapshot& frame : recording.frames) {
    frame_ticks.push_back(frame.tick);
    phases.push_back(kPhaseNames[schedule.phase(frame.schedule_tick())]);
  }
  const Range entered = entry_ticks(recording);
  return {{"firstTick", ticks.begin},
          {"lastTick", ticks.end - 1},
          {"top", pes.rows.begin},
          {"left", pes.cols.begin},
          {"rows", pes.rows.size()},
          {"cols", pes.cols.size()},
          {"frameTicks", frame_ticks},
          {"firstScheduleTick", schedule_ticks(recording).begin},
          {"phases", phases},
          {"registers", registers_data(recording, streams, values)},
          {"queues", queues_data(recording, streams, values)},
          {"streamLength", schedule.stream_length()},
          {"firstEntryTick", entered.begin},
          {"slots", slots_data(schedule, entered)},
          {"folds", folds_data(schedule, entered)}};
}

TermRanges recorded_terms(const Recording& recording, const Schedule& schedule) {
  const auto [rows, cols] = recording.window.pes;
  TermRanges terms;
  for (const Snapshot& frame : recording.frames) {
    for (Index pe = 0; pe < std::ssize(frame.pes); ++pe) {
      const Index row = rows.begin + pe / cols.size();
      const Index col = cols.begin + pe % cols.size();
      const auto slot = schedule.slot(frame.schedule_tick(), row + col);
      if (!slot) continue;
      const Fold fold = schedule.fold(slot->fold);
      if (row >= fold.rows || col >= fold.cols || slot->step >= fold.steps) continue;
      const Term term = schedule.term(fold, row, col, slot->step);
      include(terms.i, term.i);
      include(terms.s, term.s);
      include(terms.j, term.j);
    }
  }
  return terms;
}

Json finishing_ticks(const Schedule& schedule, Crop crop) {
  Json ticks = Json::array();
  for (Index row = crop.rows.begin; row < crop.rows.end; ++row) {
    for (Index col = crop.cols.begin; col < crop.cols.end; ++col) {
      ticks.push_back(product_tick(schedule, {row, schedule.shape().k - 1, col}));
    }
  }
  return ticks;
}

}  // namespace systolic::page
