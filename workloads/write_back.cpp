#include "workloads/write_back.hpp"

#include <fmt/format.h>

#include "matrix/error.hpp"

namespace systolic {

void WriteBack::validate(const Problem& problem) const {
  const Shape shape = problem.shape();
  const auto check = [&](std::string_view what, const Matrix* matrix, DType dtype) {
    if (matrix == nullptr) return;
    if (matrix->rows() != shape.m || matrix->cols() != shape.n) {
      throw InputError(
          fmt::format("{} is {}x{} but the product is {}x{}; they must be the same size", what,
                      matrix->rows(), matrix->cols(), shape.m, shape.n));
    }
    if (matrix->dtype() != dtype) {
      throw InputError(fmt::format("{} is {}; convert it to {}", what, kDTypeNames[matrix->dtype()],
                                   kDTypeNames[dtype]));
    }
  };
  check("the mask", mask.get(), DType::kBool);
  check("the matrix to accumulate into", addend.get(), problem.semiring().sum_encoding().dtype);
}

void WriteBack::apply(const Semiring& semiring, Matrix& product) const {
  if (!mask && !addend) return;
  for (Index row = 0; row < product.rows(); ++row) {
    for (Index col = 0; col < product.cols(); ++col) {
      const Element at{row, col};
      const bool has_new = product.present(at) && writes(at);
      const bool has_old = addend && addend->present(at);
      if (has_old) {
        const Word old = addend->word(at);
        product.set_word(at, has_new ? semiring.add(old, product.word(at)) : old);
      } else if (!has_new) {
        product.set_word(at, semiring.zero());
      }
      product.set_present(at, has_new || has_old);
    }
  }
}

}  // namespace systolic
