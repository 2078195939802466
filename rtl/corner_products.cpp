#include "rtl/corner_products.hpp"

#include <algorithm>

#include "matrix/full_range.hpp"

namespace systolic::rtl {
namespace {

Problem full_range_problem(Shape shape, const Semiring& semiring, std::mt19937_64& random) {
  const auto operand = [&](Index rows, Index cols) {
    Matrix matrix(semiring.dtype(), rows, cols);
    for (Index index = 0; index < matrix.size(); ++index) {
      const Element at{index / cols, index % cols};
      matrix.set_word(at, full_range_word(semiring.dtype(), random));
      matrix.set_present(at, random() % 8 != 0);
    }
    return matrix;
  };
  Matrix a = operand(shape.m, shape.k);
  return {std::move(a), operand(shape.k, shape.n), semiring.operators()};
}

/// With k = 1, no product can hide behind a smaller or larger one.
Problem every_pair_of_corners(const Semiring& semiring) {
  const std::vector<Word> corners = corner_words(semiring.dtype());
  Matrix column(semiring.dtype(), std::ssize(corners), 1);
  for (Index row = 0; row < column.rows(); ++row) column.set_word({row, 0}, corners[row]);
  return {column, transposed(column), semiring.operators()};
}

/// Under `os` no sum comes in from outside, so a large one takes many of the largest products.
Problem largest_sums(ArraySize array, const Semiring& semiring) {
  // One more than a power of two, as shift readout takes the last sum before it is stored.
  const Index steps = 1 + std::clamp<Index>((1 << 15) / array.pes(), 32, 512);
  const Word lowest = Word{1} << (bit_width(semiring.dtype()) - 1);
  const Operator mul = semiring.operators().mul;
  const bool subtracts = mul == Operator::kAbsDiff || mul == Operator::kSqDiff;
  return {Matrix(semiring.dtype(), array.rows, steps, lowest),
          Matrix(semiring.dtype(), steps, array.cols, subtracts ? lowest - 1 : lowest),
          semiring.operators()};
}

}  // namespace

std::vector<CornerProduct> corner_products(const EdgeStreams& run, Index most_pe_ticks) {
  const Semiring& semiring = run.problem().semiring();
  const ArraySize array = run.schedule().array();
  const PeMode mode = run.schedule().mode();
  std::vector<CornerProduct> products;
  const auto add = [&](const Problem& problem, bool takes_any_sums = false) {
    const Schedule schedule(problem.shape(),
                            {array, mode.dataflow, mode.readout, run.schedule().overlap()});
    if (schedule.total_ticks() > most_pe_ticks / array.pes()) return;
    most_pe_ticks -= schedule.total_ticks() * array.pes();
    products.push_back({{problem, schedule}, takes_any_sums});
  };

  std::mt19937_64 random(1);
  const Term two_folds = run.schedule().term({2 * array.rows, array.cols, 12});
  const Shape shape{two_folds.i, two_folds.s, two_folds.j};
  add(full_range_problem(shape, semiring, random));
  add(every_pair_of_corners(semiring));
  if (mode.holds_operand()) {
    add(full_range_problem(shape, semiring, random), /*takes_any_sums=*/true);
  } else if (semiring.operators().add == Operator::kPlus &&
             semiring.dtype() != accumulator_dtype(semiring.dtype())) {
    add(largest_sums(array, semiring));
  }
  return products;
}

}  // namespace systolic::rtl
