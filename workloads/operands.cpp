#include "workloads/operands.hpp"

#include "matrix/error.hpp"
#include "matrix/random_matrix.hpp"

namespace systolic {
namespace {

std::pair<Matrix, Matrix> random_operands(const ProblemSource& source) {
  const DType dtype = source.dtype.value_or(source.operators.default_dtype());
  const auto [m, k, n] = *source.random;
  check_matrix_size("A", m, k, dtype);
  check_matrix_size("B", k, n, dtype);
  check_matrix_size("the product", m, n, accumulator_dtype(dtype));
  return {random_matrix(dtype, m, k, source.seed, 0), random_matrix(dtype, k, n, source.seed, 1)};
}

Matrix oriented(Matrix matrix, const OperandFile& file) {
  return file.transpose ? transposed(matrix) : std::move(matrix);
}

}  // namespace

Matrix read_matrix(MatrixFile& file, const Semiring& semiring, const Messages& messages,
                   bool vector_is_column) {
  Matrix matrix = file.read({semiring.value_rules(), vector_is_column,
                             [&](Word a, Word b) { return semiring.add_operands(a, b); }});
  for (const std::string& note : file.notes()) messages.note(note);
  return matrix;
}

Matrix load_matrix(const OperandFile& file, const Semiring& semiring, const Messages& messages) {
  const auto opened = open_matrix_file(InputFile(file.path), file.text);
  return oriented(read_matrix(*opened, semiring, messages), file);
}

std::pair<Matrix, Matrix> load_operands(const ProblemSource& source, const Messages& messages) {
  if (source.random) return random_operands(source);
  if (source.a.path == "-" && source.b.path == "-") {
    throw InputError("standard input can be read only once; give one of A and B as a file");
  }
  const auto a = open_matrix_file(InputFile(source.a.path), source.a.text);
  const auto b = open_matrix_file(InputFile(source.b.path), source.b.text);
  const bool infinity_is_whole = source.operators.zero_is_infinite();
  const DType natural =
      source.operators.add_is_logical()
          ? DType::kBool
          : promote(a->natural_dtype(infinity_is_whole), b->natural_dtype(infinity_is_whole));
  const Semiring semiring(source.operators, source.dtype.value_or(natural));
  return {oriented(read_matrix(*a, semiring, messages, false), source.a),
          oriented(read_matrix(*b, semiring, messages, source.b_vector_is_column), source.b)};
}

Problem load_problem(const ProblemSource& source, const Messages& messages) {
  auto [a, b] = load_operands(source, messages);
  return {std::move(a), std::move(b), source.operators};
}

}  // namespace systolic
