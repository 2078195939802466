#pragma once

// NumPy arrays in and out.

#include <nanobind/nanobind.h>

#include <memory>
#include <string>

#include "matrix/formats/matrix_file.hpp"
#include "pe/semiring.hpp"

namespace systolic::python {

namespace nb = nanobind;

/// A caller's array, read by the rules for a `.npy` file or, if it is sparse, a `.mtx` file.
/// Only the constructor needs the GIL.
class ArrayFile final : public MatrixFile {
 public:
  /// From an `Operand` of `_operands.py`.
  explicit ArrayFile(nb::handle operand);

  DType natural_dtype(bool /*infinity_is_whole*/) const override { return dtype_; }
  Index longest_side() const override { return std::max(rows_, cols_); }
  Matrix read(const ReadRules& rules) override;

  /// Throws an InputError if a matrix of this size and type would be beyond the limit.
  Sides checked_sides(DType dtype) const;
  /// A copy in the semiring's operand type.
  std::shared_ptr<const Matrix> copy(const Semiring& semiring);
  /// The same, but the caller's own memory if that already has the right type and layout.
  std::shared_ptr<const Matrix> share(const Semiring& semiring);

 private:
  bool holds_as_is(DType dtype) const;
  const std::byte* address(Index row, Index col) const;
  Word converted(const std::byte* value, Element at, const ReadRules& rules) const;
  void copy_dense(Matrix& matrix) const;
  void convert_dense(Matrix& matrix, const ReadRules& rules) const;

  std::string name_;
  std::shared_ptr<const Py_buffer> values_;
  DType dtype_;
  Index rows_;
  Index cols_;
  /// If set, `values_` is one row, and these are its entries' row-major positions.
  std::shared_ptr<const Py_buffer> places_;
};

/// An array that takes over the matrix's memory. `bfloat16`, which NumPy lacks, becomes `float32`.
nb::object to_numpy(Matrix matrix);

/// Adds `values`, `present` and `integer_infinities`.
void add_values(nb::dict& outcome, Matrix matrix, bool integer_infinities);

}  // namespace systolic::python
