#pragma once

#include <array>

#include "sim/fast/kernels.hpp"
#include "sim/fast/multiplier.hpp"
#include "sim/fast/operand_view.hpp"

namespace systolic::fast {

/// Any pair of operators, as one vector pass for MUL and one for ADD.
template <class T>
class PassMultiplier : public Multiplier {
 public:
  PassMultiplier(const Problem& problem, void* sums)
      : a_(problem.a(), problem.semiring().integer_infinities()),
        b_(problem.b(), problem.semiring().integer_infinities()),
        sums_(static_cast<T*>(sums)),
        zero_(from_word<T>(problem.semiring().zero())),
        passes_(find_passes<T>(problem.semiring())) {}

  Shape largest_block() const override { return {32, 256, kRun}; }

  void add_block(const Block& block) const override {
    const Index count = block.j.size();
    Run left;
    Run right;
    Run products;
    for (Index s = block.s.begin; s < block.s.end; ++s) {
      const Index b_offset = b_.offset(s, block.j.begin);
      b_.read(b_offset, 1, count, right.data());
      for (Index i = block.i.begin; i < block.i.end; ++i) {
        if (!a_.matrix().present({i, s})) continue;
        a_.read(a_.offset(i, s), 1, 1, left.data());
        std::fill_n(left.begin(), count, T{left[0]});
        passes_.multiply(left.data(), right.data(), products.data(), count, zero_);
        b_.replace_absent(b_offset, 1, count, zero_, products.data());
        passes_.add(sums_at(i, block.j.begin), products.data(), count);
      }
    }
  }

  void add_diagonal(const Diagonal& diagonal) const final {
    Run left;
    Run right;
    Run products;
    for_each_piece(diagonal.j, kRun, [&](Range cols) {
      const Index s = diagonal.first_s - (cols.begin - diagonal.j.begin);
      const Index a_offset = a_.offset(diagonal.i, s);
      const Index b_offset = b_.offset(s, cols.begin);
      a_.read(a_offset, -1, cols.size(), left.data());
      b_.read(b_offset, b_.up_and_right(), cols.size(), right.data());
      passes_.multiply(left.data(), right.data(), products.data(), cols.size(), zero_);
      a_.replace_absent(a_offset, -1, cols.size(), zero_, products.data());
      b_.replace_absent(b_offset, b_.up_and_right(), cols.size(), zero_, products.data());
      passes_.add(sums_at(diagonal.i, cols.begin), products.data(), cols.size());
    });
  }

 protected:
  const OperandView<T>& a() const { return a_; }
  const OperandView<T>& b() const { return b_; }
  const Passes<T>& passes() const { return passes_; }
  Index sums_stride() const { return b_.matrix().cols(); }
  T* sums_at(Index row, Index col) const { return sums_ + row * sums_stride() + col; }

 private:
  static constexpr Index kRun = 1024 / sizeof(T);
  struct alignas(64) Run : std::array<T, kRun> {};

  OperandView<T> a_;
  OperandView<T> b_;
  T* sums_;
  T zero_;
  Passes<T> passes_;
};

}  // namespace systolic::fast
