#include "streams/problem.hpp"

#include <fmt/format.h>

#include "matrix/error.hpp"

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
  if (a_->dtype() != b_->dtype()) {
    throw InputError(fmt::format("A is {} and B is {}; convert them to one element type",
                                 kDTypeNames[a_->dtype()], kDTypeNames[b_->dtype()]));
  }
  if (a_->cols() != b_->rows()) {
    throw InputError(fmt::format(
        "shapes do not fit: A is {}x{} and B is {}x{}; A needs as many columns as B has rows",
        a_->rows(), a_->cols(), b_->rows(), b_->cols()));
  }
  check_matrix_size("the product", a_->rows(), b_->cols(), semiring_.sum_encoding().dtype);
}

Matrix Problem::blank_result() const {
  Matrix result(semiring_.sum_encoding().dtype, a_->rows(), b_->cols(), semiring_.zero());
  if (has_absent_entries_ || shape().k == 0) result.clear_presence();
  return result;
}

}  // namespace systolic
