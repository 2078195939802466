#pragma once

#include "sim/fast/run_kernels.hpp"
#include "sim/snapshot.hpp"
#include "streams/problem.hpp"

namespace systolic::fast {

/// Reads runs of an operand in the accumulator's type `T`, so no wide copy of it is ever kept.
template <class T>
class OperandView {
 public:
  OperandView(const Matrix& matrix, bool infinities)
      : matrix_(matrix),
        bytes_(matrix.bytes().data()),
        width_(byte_size(matrix.dtype())),
        infinities_(infinities),
        runs_(find_operand_runs(matrix.dtype())) {
    visit_dtype(matrix.dtype(), [&]<class Stored>(Stored) {
      if constexpr (std::is_same_v<Accumulator<Stored>, T>) gather_ = gather_run<Stored>;
    });
  }

  Index offset(Index row, Index col) const { return row * matrix_.cols() + col; }
  /// The stride that goes one row up and one column right.
  Index up_and_right() const { return 1 - matrix_.cols(); }

  void read(Index offset, Index stride, Index count, T* out, Index out_stride = 1) const {
    if (stride == 1 && out_stride == 1 && count > 1) {
      runs_.widen(bytes_ + offset * width_, {1, count, 0, 0}, infinities_, out);
    } else {
      gather_(bytes_ + offset * width_, stride, count, infinities_, out, out_stride);
    }
  }

  /// Overwrites the places of `out` that stand for absent entries of the same run.
  void replace_absent(Index offset, Index stride, Index count, T replacement, T* out) const {
    if (matrix_.presence().empty()) return;
    const Bool* const present = matrix_.presence().data() + offset;
    if (stride == 1) return runs_.replace(present, count, to_word(replacement), out);
    for (Index at = 0; at < count; ++at)
      out[at] = present[at * stride] != 0 ? out[at] : replacement;
  }

  void read_presence(Index offset, Index stride, Index count, Bool* out, Index out_stride) const {
    const std::span<const Bool> presence = matrix_.presence();
    for (Index at = 0; at < count; ++at) {
      out[at * out_stride] = presence.empty() ? 1 : presence[offset + at * stride];
    }
  }

  /// Reads a rectangle into rows that are `out_stride` apart.
  void read(Range rows, Range cols, T* out, Index out_stride) const {
    runs_.widen(bytes_ + offset(rows.begin, cols.begin) * width_,
                {rows.size(), cols.size(), matrix_.cols(), out_stride}, infinities_, out);
  }

  void replace_absent(Range rows, Range cols, T replacement, T* out, Index out_stride) const {
    if (matrix_.presence().empty()) return;
    for (Index row = rows.begin; row < rows.end; ++row, out += out_stride) {
      replace_absent(offset(row, cols.begin), 1, cols.size(), replacement, out);
    }
  }

  /// The values where they lie, or null if they need widening or some may be absent.
  const T* in_place() const {
    const bool is_plain = width_ == sizeof(T) && matrix_.presence().empty();
    return is_plain ? reinterpret_cast<const T*>(bytes_) : nullptr;
  }

  const Matrix& matrix() const { return matrix_; }
  const std::byte* bytes() const { return bytes_; }
  Index width() const { return width_; }

 private:
  template <class Stored>
  static void gather_run(const std::byte* from, Index stride, Index count, bool infinities,
                         T* __restrict out, Index out_stride) {
    const auto* const values = reinterpret_cast<const Stored*>(from);
    for (Index at = 0; at < count; ++at) {
      out[at * out_stride] = ops::widen(values[at * stride], infinities);
    }
  }

  const Matrix& matrix_;
  const std::byte* bytes_;
  Index width_;
  bool infinities_;
  OperandRuns runs_;
  void (*gather_)(const std::byte*, Index, Index, bool, T*, Index) = nullptr;
};

}  // namespace systolic::fast
