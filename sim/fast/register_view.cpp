#include "sim/fast/register_view.hpp"

#include <bit>

namespace systolic::fast {
namespace {

constexpr Index kMostCachedTicks = 2048;

template <class Bits>
Word bits_at(const std::byte* bytes, Index offset) {
  Bits bits = 0;
  std::memcpy(&bits, bytes + offset * sizeof(Bits), sizeof(Bits));
  return bits;
}

}  // namespace

RegisterView::Reader::Reader(const Matrix& matrix)
    : bytes_(matrix.bytes().data()),
      presence_(matrix.presence().empty() ? nullptr : matrix.presence().data()),
      width_(byte_size(matrix.dtype())) {
  if (!is_float(matrix.dtype())) return;
  size_bits_ = ~Word{0} >> (65 - 8 * width_);
  nan_ = visit_dtype(matrix.dtype(), [&]<class T>(T) { return to_word(from_word<T>(size_bits_)); });
  infinity_ = nan_ & (nan_ - 1);
}

inline Word RegisterView::Reader::word(Index offset) const {
  const Word bits = width_ == 4   ? bits_at<std::uint32_t>(bytes_, offset)
                    : width_ == 8 ? bits_at<std::uint64_t>(bytes_, offset)
                    : width_ == 1 ? bits_at<std::uint8_t>(bytes_, offset)
                                  : bits_at<std::uint16_t>(bytes_, offset);
  return (bits & size_bits_) > infinity_ ? nan_ : bits;
}

RegisterView::RegisterView(const Problem& problem, const Schedule& schedule, const Matrix& sums)
    : schedule_(schedule),
      layouts_(schedule),
      west_(layouts_.streams_b ? problem.b() : problem.a()),
      north_(layouts_.streams_b ? problem.a() : problem.b()),
      sums_(sums),
      zero_(problem.semiring().zero()),
      recent_(std::bit_ceil<std::size_t>(
          std::min(schedule.array().rows + schedule.array().cols + 2, kMostCachedTicks))),
      a_stream_ago_(schedule.mode().shifts_results() ? recent_.size() : 0) {}

RegisterView::Entry RegisterView::ask_schedule(Index tick) const {
  const auto place = [&](std::optional<Slot> slot) {
    return slot ? Place{true, *slot, schedule_.fold(slot->fold)} : Place{};
  };
  return {tick, place(schedule_.latest_slot(tick, 0)),
          schedule_.mode().holds_operand() ? place(schedule_.load_slot(tick, 0, 0)) : Place{}};
}

inline const RegisterView::Entry& RegisterView::entry_at(Index tick,
                                                         std::vector<Entry>& cache) const {
  Entry& entry = cache[tick & (cache.size() - 1)];
  if (entry.tick != tick) [[unlikely]] {
    entry = ask_schedule(tick);
  }
  return entry;
}

inline Staged RegisterView::north_operand(const Place& place, Index row, Index col) const {
  const Index offset = layouts_.north.offset(place.fold, row, col, place.slot.step);
  const bool valid = row < place.fold.rows && col < place.fold.cols && north_.present(offset);
  return {valid ? north_.word(offset) : 0, true, valid};
}

inline Staged RegisterView::sum_of(const Place& place, Index row, Index col) const {
  const bool is_padded_step =
      schedule_.mode().holds_operand() && place.slot.step >= place.fold.steps;
  if (row >= place.fold.rows || col >= place.fold.cols || is_padded_step)
    return {zero_, true, false};
  const Index offset = layouts_.sums.offset(place.fold, row, col, place.slot.step);
  return {sums_.word(offset), true, sums_.present(offset)};
}

PeRegisters RegisterView::registers(Index tick, Index row, Index col) {
  PeRegisters pe;
  const bool holds = schedule_.mode().holds_operand();
  const Index steps = schedule_.stream_length();

  Staged west;
  Staged north;
  if (const Place& held = entry_at(tick - row - col, recent_).latest; held.exists) {
    const Index step = held.slot.step;
    if (holds || step < steps) north = north_operand(held, holds ? row : 0, col);
    if (step < steps) {
      const Index offset = layouts_.west.offset(held.fold, row, 0, step);
      west.valid = row < held.fold.rows && step < held.fold.steps && west_.present(offset);
      west.value = west.valid ? west_.word(offset) : 0;
      pe.first = step == 0;
      pe.last = holds || step + 1 == steps;
    }
  }
  pe.a = layouts_.streams_b ? north.value : west.value;
  pe.a_valid = layouts_.streams_b ? north.valid : west.valid;
  pe.b = layouts_.streams_b ? west.value : north.value;
  pe.b_valid = layouts_.streams_b ? west.valid : north.valid;

  pe.acc = zero_;
  const Place& worked = entry_at(tick - 1 - row - col, recent_).latest;
  if (worked.exists && (!holds || worked.slot.step < steps)) {
    // Partial sums pass through padded rows.
    const Staged sum = sum_of(worked, holds ? 0 : row, col);
    pe.acc = sum.value;
    pe.acc_present = sum.valid;
    pe.done = holds || worked.slot.step + 1 == steps;
  }
  if (holds) add_loading_operands(pe, tick, row, col);
  if (schedule_.mode().shifts_results()) add_leaving_results(pe, tick, row, col);
  return pe;
}

Word RegisterView::incoming_sum(Index tick, Index row, Index col) {
  const Place& place = entry_at(tick - row - col, recent_).latest;
  const bool in_stream = place.exists && place.slot.step < schedule_.stream_length();
  return in_stream ? sum_of(place, 0, col).value : zero_;
}

void RegisterView::add_loading_operands(PeRegisters& pe, Index tick, Index row, Index col) {
  const Index delay = schedule_.load_delay(col);
  // As a load, a slot's step is the row that the operand is bound for.
  if (const Place& load = entry_at(tick - delay - row, recent_).load;
      load.exists && load.slot.step > row) {
    pe.transit = north_operand(load, load.slot.step, col);
    pe.hops = static_cast<std::uint16_t>(load.slot.step - row - 1);
  }
  const Place& in_use = entry_at(tick - row - col, recent_).latest;
  const Index fold_in_use = in_use.exists ? in_use.slot.fold : -1;
  // A column's shadows fill a tick before the fold would reach a PE as late as the column.
  const Place& loaded = entry_at(tick + 1 - delay, recent_).latest;
  if (loaded.exists && fold_in_use < loaded.slot.fold) pe.shadow = north_operand(loaded, row, col);
}

void RegisterView::add_leaving_results(PeRegisters& pe, Index tick, Index row, Index col) {
  // A stream's length after its fold reached the PE, a slot's step is the row whose result passes.
  const Index finished = tick - schedule_.stream_length() - row - col;
  if (const Place& waiting = entry_at(finished, a_stream_ago_).latest;
      waiting.exists && waiting.slot.step <= row) {
    pe.shadow = sum_of(waiting, row, col);
  }
  if (const Place& passing = entry_at(finished - 1, a_stream_ago_).latest;
      passing.exists && passing.slot.step <= row) {
    pe.transit = sum_of(passing, passing.slot.step, col);
  }
}

}  // namespace systolic::fast
