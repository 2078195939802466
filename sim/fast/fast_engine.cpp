#include "sim/fast/fast_engine.hpp"

#include "sim/fast/running_sums.hpp"

namespace systolic {
namespace {

class FastEngine final : public Engine {
 public:
  FastEngine(EdgeStreams edge_streams, const EngineOptions& options)
      : Engine(std::move(edge_streams), options), sums_(problem(), options) {}

  std::string_view name() const override { return "fast"; }
  bool finished() const override { return tick() == total_ticks(); }

  void advance(Index ticks) override {
    ticks = std::min(ticks, total_ticks() - tick());
    if (ticks <= 0) return;
    clock().advance(ticks);
    if (clock().schedule_tick() == tick_) return;
    fast::for_each_product(schedule(), tick_, clock().schedule_tick(), sums_);
    tick_ = clock().schedule_tick();
  }

  Counts counts() const override {
    TickCounts ticks = count_ticks(schedule(), tick_);
    ticks.stall = clock().stall_ticks();
    return {ticks, count_sram(schedule(), tick_), sums_.macs()};
  }
  Matrix result() const override { return sums_.matrix(); }
  Matrix take_result() override { return sums_.take_matrix(); }

 private:
  // A register holds what entered its row or column as many ticks ago as it is hops from the
  // edge. A sum is in one place at a time, so the output's sum so far is that register's value.
  PeRegisters registers(Index row, Index col) const override {
    PeRegisters pe;
    const PeMode mode = schedule().mode();
    const RowLink west = streams().west(row, tick_ - col).link;
    Staged from_west{west.operand, true, west.valid};
    Staged from_north = mode.holds_operand() ? held_operand(row, col) : north_operand(row, col);
    if (mode.dataflow == Dataflow::kInputStationary) std::swap(from_west, from_north);
    pe.a = from_west.value;
    pe.a_valid = from_west.valid;
    pe.b = from_north.value;
    pe.b_valid = from_north.valid;
    pe.first = west.first;
    pe.last = west.last;

    const auto worked = mode.holds_operand() ? schedule().slot(tick_ - 1, row + col)
                                             : schedule().latest_slot(tick_ - 1, row + col);
    const Staged sum = sum_of(worked, row, col);
    pe.acc = sum.value;
    pe.acc_present = sum.valid;
    pe.done = worked && (mode.holds_operand() || worked->step + 1 == schedule().extent().step);
    if (mode.holds_operand()) add_loading_operands(pe, row, col);
    if (mode.shifts_results()) add_leaving_results(pe, row, col);
    return pe;
  }

  Word incoming_sum(Index row, Index col) const override {
    return sum_of(schedule().slot(tick_, row + col), row, col).value;
  }

  Staged north_operand(Index row, Index col) const {
    const ColumnLink north = streams().north(col, tick_ - row).link;
    return {north.operand, true, north.valid};
  }

  Staged held_operand(Index row, Index col) const {
    const auto slot = schedule().latest_slot(tick_, row + col);
    return slot ? streams().held(slot->fold, row, col) : Staged{};
  }

  Staged sum_of(std::optional<Slot> slot, Index row, Index col) const {
    const auto output = slot ? streams().output(*slot, row, col) : std::nullopt;
    if (!output) return {problem().semiring().zero(), true, false};
    return {sums_.matrix().word(*output), true, sums_.matrix().present(*output)};
  }

  void add_loading_operands(PeRegisters& pe, Index row, Index col) const {
    if (const auto load = schedule().load_slot(tick_, row, col); load && load->step > row) {
      pe.transit = streams().held(load->fold, load->step, col);
      pe.hops = static_cast<std::uint16_t>(load->step - row - 1);
    }
    // A column's shadows fill a tick before the fold would reach a PE as late as the column.
    const auto loaded = schedule().latest_slot(tick_ + 1, schedule().load_delay(col));
    const auto in_use = schedule().latest_slot(tick_, row + col);
    if (loaded && (!in_use || in_use->fold < loaded->fold)) {
      pe.shadow = streams().held(loaded->fold, row, col);
    }
  }

  void add_leaving_results(PeRegisters& pe, Index row, Index col) const {
    if (const auto waiting = schedule().finished_result(tick_, row, col)) {
      pe.shadow = sum_of(waiting, row, col);
    }
    if (const auto passing = schedule().finished_result(tick_ - 1, row, col)) {
      pe.transit = sum_of(passing, passing->step, col);
    }
  }

  fast::RunningSums sums_;
  Index tick_ = 0;  // The schedule's, without stalls.
};

}  // namespace

std::unique_ptr<Engine> make_fast_engine(EdgeStreams streams, const EngineOptions& options) {
  return std::make_unique<FastEngine>(std::move(streams), options);
}

}  // namespace systolic
