#include "sim/trace/event_writer.hpp"

#include <fmt/format.h>

#include "matrix/number_format.hpp"

namespace systolic {

void EventWriter::on_tick(const Snapshot& before, const Snapshot& after) {
  if (after.stall_ticks > before.stall_ticks) return;
  for (Index row = after.window.rows.begin; row < after.window.rows.end; ++row) {
    for (Index col = after.window.cols.begin; col < after.window.cols.end; ++col) {
      if (before.at(row, col).will_multiply()) write_event(before, after, row, col);
    }
  }
}

void EventWriter::write_event(const Snapshot& before, const Snapshot& after, Index row, Index col) {
  const Schedule& schedule = streams_.schedule();
  const Semiring& semiring = streams_.problem().semiring();
  const Slot slot = schedule.slot(before.schedule_tick(), row + col).value_or(Slot{});
  const Fold fold = schedule.fold(slot.fold);
  const Term term = schedule.term(fold, row, col, slot.step);
  line_.clear();
  fmt::format_to(std::back_inserter(line_),
                 R"({{"tick":{},"row":{},"col":{},"fold":{},"phase":"{}","i":{},"s":{},"j":{})",
                 after.tick, row, col, slot.fold,
                 kPhaseNames[schedule.phase(after.schedule_tick())], term.i, term.s, term.j);
  append_value("a", before.at(row, col).a, semiring.operand_encoding());
  append_value("b", before.at(row, col).b, semiring.operand_encoding());
  append_value("acc_before", sum_before(before, row, col), semiring.sum_encoding());
  append_value("acc_after", after.at(row, col).acc, semiring.sum_encoding());
  line_ += "}\n";
  file_.write(line_);
}

Word EventWriter::sum_before(const Snapshot& before, Index row, Index col) const {
  if (!streams_.schedule().mode().holds_operand()) {
    const PeRegisters& pe = before.at(row, col);
    return pe.first ? streams_.problem().semiring().zero() : pe.acc;
  }
  if (row > before.window.rows.begin) return before.at(row - 1, col).acc;
  return before.incoming_sums[col - before.window.cols.begin];
}

void EventWriter::append_value(std::string_view key, Word word, Encoding encoding) {
  line_.append(",\"").append(key).append("\":");
  append_json_number(line_, word, encoding);
}

void append_json_number(std::string& text, Word word, Encoding encoding) {
  const std::string_view quote_mark = std::isfinite(to_double(word, encoding)) ? "" : "\"";
  text += quote_mark;
  append_number(text, word, encoding);
  text += quote_mark;
}

}  // namespace systolic
