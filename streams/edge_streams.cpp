#include "streams/edge_streams.hpp"

#include "base/error.hpp"

namespace systolic {
namespace {

Staged read(const Matrix& matrix, std::optional<Element> element) {
  if (!element || !matrix.present(*element)) return {0, true, false};
  return {matrix.word(*element), true, true};
}

}  // namespace

EdgeStreams::EdgeStreams(Problem problem, const Schedule& schedule)
    : problem_(std::move(problem)), schedule_(schedule) {
  if (problem_.shape() != schedule.shape()) {
    throw InputError("the schedule was made for another shape than the problem's");
  }
}

Feed<RowLink> EdgeStreams::west(Index row, Index tick) const {
  const auto slot = schedule_.slot(tick, row);
  if (!slot) return {};
  std::optional<Element> element;
  if (const Fold fold = schedule_.fold(slot->fold); row < fold.rows && slot->step < fold.steps) {
    const Term term = schedule_.term(fold, row, 0, slot->step);
    element = streams_b() ? Element{term.s, term.j} : Element{term.i, term.s};
  }
  const Staged operand = read(streams_b() ? problem_.b() : problem_.a(), element);
  const bool last = schedule_.mode().holds_operand() || slot->step + 1 == schedule_.stream_length();
  return {{operand.value, operand.valid, slot->step == 0, last}, element};
}

Feed<ColumnLink> EdgeStreams::north(Index col, Index tick) const {
  Feed<ColumnLink> feed;
  feed.link.sum = problem_.semiring().zero();
  if (!schedule_.mode().holds_operand()) {
    if (const auto slot = schedule_.slot(tick, col)) feed.element = north_element(*slot, 0, col);
  } else if (const auto load = schedule_.load_slot(tick, 0, col)) {
    feed.element = north_element({load->fold, 0}, load->step, col);
    feed.link.load = true;
    feed.link.hops = static_cast<std::uint16_t>(load->step);
  }
  const Staged operand = read_north(feed.element);
  feed.link.operand = operand.value;
  feed.link.valid = operand.valid;
  return feed;
}

Staged EdgeStreams::held(Index fold, Index row, Index col) const {
  return read_north(north_element({fold, 0}, row, col));
}

std::optional<Element> EdgeStreams::output(Slot slot, Index row, Index col) const {
  const Fold fold = schedule_.fold(slot.fold);
  // Partial sums pass through padded rows.
  const bool holds = schedule_.mode().holds_operand();
  if (col >= fold.cols || (holds ? slot.step >= fold.steps : row >= fold.rows)) return std::nullopt;
  const Term term = schedule_.term(fold, row, col, slot.step);
  return Element{term.i, term.j};
}

std::optional<Element> EdgeStreams::north_element(Slot slot, Index row, Index col) const {
  const Fold fold = schedule_.fold(slot.fold);
  if (row >= fold.rows || col >= fold.cols) return std::nullopt;
  const Term term = schedule_.term(fold, row, col, slot.step);
  return streams_b() ? Element{term.i, term.s} : Element{term.s, term.j};
}

Staged EdgeStreams::read_north(std::optional<Element> element) const {
  return read(streams_b() ? problem_.a() : problem_.b(), element);
}

}  // namespace systolic
