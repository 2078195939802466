#pragma once

#include <memory>

#include "matrix/matrix.hpp"
#include "pe/semiring.hpp"
#include "streams/hardware.hpp"

namespace systolic {

/// The product A·B over a semiring. Copies share the operands, so they are cheap.
class Problem {
 public:
  /// Throws an InputError unless the operands have one element type and shapes that fit.
  Problem(Matrix a, Matrix b, OperatorPair operators = {});
  /// For operands that serve in several products.
  Problem(std::shared_ptr<const Matrix> a, std::shared_ptr<const Matrix> b, OperatorPair operators);
  /// For a custom semiring, or any other whose element type the operands already have.
  Problem(Matrix a, Matrix b, const Semiring& semiring);

  const Matrix& a() const { return *a_; }
  const Matrix& b() const { return *b_; }
  const Semiring& semiring() const { return semiring_; }
  Shape shape() const { return {a_->rows(), a_->cols(), b_->cols()}; }
  bool has_absent_entries() const { return has_absent_entries_; }

  /// C before any product: zero everywhere, and absent if an output may stay unreached.
  Matrix blank_result() const;

 private:
  std::shared_ptr<const Matrix> a_;
  std::shared_ptr<const Matrix> b_;
  Semiring semiring_;
  bool has_absent_entries_;
};

}  // namespace systolic
