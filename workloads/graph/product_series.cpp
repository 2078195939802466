#include "workloads/graph/product_series.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "chip/memory_model.hpp"
#include "chip/planner.hpp"
#include "chip/traffic_bound.hpp"
#include "matrix/number_format.hpp"

namespace systolic {
namespace {

Matrix narrowed(const Matrix& sums, const Semiring& semiring) {
  Matrix operands(semiring.dtype(), sums.rows(), sums.cols());
  for (Index index = 0; index < sums.size(); ++index) {
    const Element at{index / sums.cols(), index % sums.cols()};
    const Word sum = sums.word(at);
    const auto word = convert_number(sum, semiring.sum_encoding(), semiring.value_rules());
    // The type's extreme values are taken: they stand for the infinities.
    if (!word || std::isinf(to_double(*word, semiring.operand_encoding())) !=
                     std::isinf(to_double(sum, semiring.sum_encoding()))) {
      throw InputError(fmt::format("a path's value, {}, does not fit {}; choose a wider ‹dtype›",
                                   format_number(sum, semiring.sum_encoding()),
                                   kDTypeNames[semiring.dtype()]));
    }
    operands.set_word(at, *word);
    operands.set_present(at, sums.present(at));
  }
  return operands;
}

}  // namespace

ProductSeries::ProductSeries(Machine machine, const Messages& messages)
    : machine_(std::move(machine)), messages_(without_repeats(messages)) {}

void ProductSeries::plan(Shape shape, Index products) {
  const Schedule schedule(shape, machine_.hardware);
  const EngineKind engine =
      resolve_engine(machine_.engine, schedule.array(), schedule.total_ticks() * products);
  // Stalls can make a product too long for SystemC yet, so that choice is left open.
  if (engine == EngineKind::kFast) machine_.engine = engine;
}

const ProductSeries::Settled& ProductSeries::settle(const Problem& problem) {
  const ProductWork work{problem.shape(), problem.a().dtype()};
  if (settled_ && settled_->shape == work.shape && settled_->dtype == work.dtype) return *settled_;
  const ArrayRun run = plan_run(machine_, work);
  const Index ticks = run.total_ticks();
  const bool is_plain = Chip(machine_).policy() == Mapping::Policy::kPlain;
  return settled_.emplace(
      Settled{work.shape, work.dtype,
              settled_chip(machine_, machine_.hardware.dataflow, run.memory->tiling()).mapping,
              traffic_lower_bound(*run.memory),
              is_plain ? ticks - ticks_when_tiled(machine_, work, ticks - 1).value_or(ticks) : 0});
}

Matrix ProductSeries::multiply(const Problem& problem, const WriteBack& write_back) {
  const auto [m, k, n] = problem.shape();
  terms_ += static_cast<double>(m * k * n);
  if (!machine_.checks && terms_ > kDefaultCheckProducts) {
    machine_.checks.emplace();
    // That the first few products agree says nothing of the job; that one differs does.
    std::erase_if(totals_.checks, [](const auto& check) { return !check.second; });
  }
  const Settled& settled = settle(problem);
  ProductOptions options{.machine = machine_, .write_back = write_back, .finds_headroom = false};
  options.machine.mapping = settled.mapping;
  ProductResult result = run_product(problem, options, messages_);
  ++totals_.products;
  totals_.engines.insert(result.engine);
  totals_.semiring = problem.semiring();
  if (result.array) {
    totals_.schedule = result.array->schedule;
    totals_ += *result.array;
    totals_.mappings.insert(settled.mapping.text());
    totals_.headroom.traffic_lower_bound += settled.traffic_lower_bound;
    totals_.headroom.ticks_under_best =
        if_worth_advice(totals_.counts.ticks.total(), ticks_to_save_ += settled.ticks_to_save);
  }
  for (const auto& [check, difference] : result.checks) {
    auto& first_difference = totals_.checks[check];
    if (difference && !first_difference) {
      first_difference = fmt::format("product {}: {}", totals_.products, *difference);
    }
  }
  totals_.overflow = totals_.overflow || result.overflow;
  totals_.seconds += result.seconds;
  return std::move(result.c);
}

std::shared_ptr<const Matrix> ProductSeries::next_operand(const Problem& problem,
                                                          const WriteBack& write_back) {
  Matrix sums = multiply(problem, write_back);
  const bool fits = sums.dtype() == problem.semiring().dtype();
  return std::make_shared<const Matrix>(fits ? std::move(sums)
                                             : narrowed(sums, problem.semiring()));
}

}  // namespace systolic
