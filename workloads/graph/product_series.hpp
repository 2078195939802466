#pragma once

#include <set>

#include "workloads/product/product.hpp"

namespace systolic {

/// What a run of several products cost, all told.
struct SeriesTotals : Cost {
  Index products = 0;
  std::set<EngineKind> engines;
  std::optional<Semiring> semiring;  ///< Of the last product, like `schedule`.
  std::optional<Schedule> schedule;  ///< Empty if no engine had a clock.
  CheckResults checks;
  bool overflow = false;
  double seconds = 0;
  std::set<std::string> mappings;  ///< Those that were used.
  Headroom headroom;
};

/// Runs products one after another on one machine, and keeps the totals.
class ProductSeries {
 public:
  ProductSeries(Machine machine, const Messages& messages);

  /// Before a run of up to `products` products of one shape, so that the limit up to which SystemC
  /// is the default holds for all of them together.
  void plan(Shape shape, Index products);

  /// The result comes back in the operands' type, ready to be the next product's operand.
  /// Throws an InputError if a value does not fit it.
  std::shared_ptr<const Matrix> next_operand(const Problem& problem,
                                             const WriteBack& write_back = {});
  Matrix multiply(const Problem& problem, const WriteBack& write_back = {});

  const Messages& messages() const { return messages_; }
  const SeriesTotals& totals() const { return totals_; }

 private:
  /// What the search found for a product, which the next of that size and type runs under.
  struct Settled {
    Shape shape;
    DType dtype;
    Mapping mapping;
    Index traffic_lower_bound;
    Index ticks_to_save;  // Under `best`.
  };

  const Settled& settle(const Problem& problem);

  Machine machine_;
  std::optional<Settled> settled_;
  Index ticks_to_save_ = 0;
  Messages messages_;
  SeriesTotals totals_;
  double terms_ = 0;  ///< So far; the default check ends where they pass its limit.
};

}  // namespace systolic
