#pragma once

#include "pe/custom_semiring.hpp"
#include "sim/fast/multiplier.hpp"

namespace systolic::fast {

/// A user's own operators, in the loop that was compiled with them. Absent entries are passed
/// over, as nothing promises that adding zero keeps a sum's bits.
class CustomMultiplier final : public Multiplier {
 public:
  CustomMultiplier(const Problem& problem, void* sums)
      : a_(problem.a()),
        b_(problem.b()),
        operators_(*problem.semiring().custom()),
        sums_(static_cast<std::byte*>(sums)),
        width_(byte_size(a_.dtype())),
        dense_(!problem.has_absent_entries()) {}

  Shape largest_block() const override { return {64, 64, 1024 / width_}; }

  void add_block(const Block& block) const override {
    for (Index i = block.i.begin; i < block.i.end; ++i) {
      if (dense_) {
        add(i, block.s, block.j);
        continue;
      }
      for (Index s = block.s.begin; s < block.s.end; ++s) add_present(i, s, block.j);
    }
  }

  void add_diagonal(const Diagonal& diagonal) const override {
    for (Index j = diagonal.j.begin, s = diagonal.first_s; j < diagonal.j.end; ++j, --s) {
      add_present(diagonal.i, s, {j, j + 1});
    }
  }

 private:
  void add(Index i, Range steps, Range cols) const {
    operators_.add_products(sums_ + (i * b_.cols() + cols.begin) * width_,
                            &a_.bytes()[(i * a_.cols() + steps.begin) * width_],
                            &b_.bytes()[(steps.begin * b_.cols() + cols.begin) * width_], b_.cols(),
                            steps.size(), cols.size());
  }

  void add_present(Index i, Index s, Range cols) const {
    if (!a_.present({i, s})) return;
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Index first = j;
      while (j < cols.end && b_.present({s, j})) ++j;
      if (j > first) add(i, {s, s + 1}, {first, j});
    }
  }

  const Matrix& a_;
  const Matrix& b_;
  const CustomOperators& operators_;
  std::byte* sums_;
  Index width_;
  bool dense_;
};

}  // namespace systolic::fast
