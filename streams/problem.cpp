#include "streams/problem.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace systolic {

Problem::Problem(Matrix a, Matrix b, OperatorPair operators)
    : Problem(std::make_shared<const Matrix>(std::move(a)),
              std::make_shared<const Matrix>(std::move(b)), operators) {}

Problem::Problem(std::shared_ptr<const Matrix> a, std::shared_ptr<const Matrix> b,
                 OperatorPair operators)
    : a_(std::move(a)),
      b_(std::move(b)),
      semiring_(operators, a_->dtype()),
      has_absent_entries_(a_->has_absent_entries() || b_->has_absent_entries()) {
  check_can_multiply(*a_, *b_);
}

Problem::Problem(Matrix a, Matrix b, const Semiring& semiring)
    : Problem(std::move(a), std::move(b)) {
  if (a_->dtype() != semiring.dtype()) {
    throw InputError(fmt::format("the operands are {} but {} works on {}; give it {} matrices",
                                 kDTypeNames[a_->dtype()], semiring.name(),
                                 kDTypeNames[semiring.dtype()], kDTypeNames[semiring.dtype()]));
  }
  semiring_ = semiring;
}

Matrix Problem::blank_result() const {
  Matrix result(semiring_.sum_encoding().dtype, a_->rows(), b_->cols(), semiring_.zero());
  if (has_absent_entries_ || shape().k == 0) result.clear_presence();
  return result;
}

}  // namespace systolic
