#pragma once

#include "streams/problem.hpp"

namespace systolic::fast {

/// Reads runs of an operand in the accumulator's type `T`, so no wide copy of it is ever kept.
template <class T>
class OperandView {
 public:
  OperandView(const Matrix& matrix, bool infinities) : matrix_(matrix), infinities_(infinities) {
    visit_dtype(matrix.dtype(), [&]<class Stored>(Stored) {
      if constexpr (std::is_same_v<Accumulator<Stored>, T>) widen_ = widen_run<Stored>;
    });
  }

  Index offset(Index row, Index col) const { return row * matrix_.cols() + col; }
  /// The stride that goes one row up and one column right.
  Index up_and_right() const { return 1 - matrix_.cols(); }

  void read(Index offset, Index stride, Index count, T* out) const {
    widen_(matrix_, offset, stride, count, infinities_, out);
  }

  /// Overwrites the places of `out` that stand for absent entries of the same run.
  void replace_absent(Index offset, Index stride, Index count, T replacement, T* out) const {
    if (matrix_.presence().empty()) return;
    const Bool* const present = matrix_.presence().data() + offset;
    for (Index at = 0; at < count; ++at)
      out[at] = present[at * stride] != 0 ? out[at] : replacement;
  }

  const Matrix& matrix() const { return matrix_; }

 private:
  template <class Stored>
  static void widen_run(const Matrix& matrix, Index offset, Index stride, Index count,
                        bool infinities, T* __restrict out) {
    const Stored* const values = matrix.values<Stored>().data() + offset;
    if (stride == 1) {
      for (Index at = 0; at < count; ++at) out[at] = ops::widen(values[at], infinities);
    } else {
      for (Index at = 0; at < count; ++at) out[at] = ops::widen(values[at * stride], infinities);
    }
  }

  const Matrix& matrix_;
  bool infinities_;
  void (*widen_)(const Matrix&, Index, Index, Index, bool, T*) = nullptr;
};

}  // namespace systolic::fast
