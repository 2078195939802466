#include "workloads/product/operands.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "matrix/random_matrix.hpp"

namespace systolic {
namespace {

std::pair<Matrix, Matrix> random_operands(const ProblemSource& source) {
  const DType dtype = source.dtype.value_or(source.operators.default_dtype());
  const auto [m, k, n] = *source.random;
  check_matrix_size("A", m, k, dtype);
  check_matrix_size("B", k, n, dtype);
  check_matrix_size("the product", m, n, accumulator_dtype(dtype));
  if (source.vet) source.vet(*source.random, Semiring(source.operators, dtype));
  return {random_matrix(dtype, m, k, source.seed, 0), random_matrix(dtype, k, n, source.seed, 1)};
}

Matrix oriented(Matrix matrix, const OperandFile& file) {
  return file.transpose ? transposed(matrix) : std::move(matrix);
}

/// A text flag with one value applies to both operands, which following advice must not do
/// unawares.
template <class Action>
auto for_operand(std::string_view example, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    constexpr std::string_view kAdvice = "say ‹";
    const std::size_t advice = message.rfind(kAdvice);
    if (advice == std::string_view::npos) throw;
    const std::string_view named = message.substr(advice + kAdvice.size());
    throw InputError(fmt::format("{}; for this file alone, write ‹{}={}›", message,
                                 named.substr(0, named.find('=')), example));
  }
}

/// A sparse file of a few bytes can stand for gigabytes, so sizes are checked before any is read.
std::optional<Sides> declared_sides(const MatrixFile& file, const OperandFile& operand, DType dtype,
                                    bool vector_is_column) {
  auto sides = file.sides(vector_is_column);
  if (!sides) return sides;
  check_matrix_size(operand.path == "-" ? "standard input" : operand.path.string(), sides->first,
                    sides->second, dtype);
  if (operand.transpose) std::swap(sides->first, sides->second);
  return sides;
}

void vet_sides(const ProblemSource& source, Sides left, Sides right, const Semiring& semiring) {
  check_sides_multiply(left, right, semiring.dtype());
  if (source.vet) source.vet({left.first, left.second, right.second}, semiring);
}

/// What a file was taken to skip may be why its shape is refused, so the notes come first.
template <class Vet>
auto with_notes_on_refusal(std::initializer_list<const MatrixFile*> files, const Messages& messages,
                           const Vet& vet) try {
  return vet();
} catch (const InputError&) {
  for (const MatrixFile* file : files) {
    for (const std::string& note : file->notes()) messages.note(note);
  }
  throw;
}

/// Whether the files declare their sizes, and so have been vetted.
bool vet_declared_sizes(const ProblemSource& source, const MatrixFile& a, const MatrixFile& b,
                        const Semiring& semiring, bool for_product) {
  const auto left = declared_sides(a, source.a, semiring.dtype(), false);
  const auto right = declared_sides(b, source.b, semiring.dtype(), source.b_vector_is_column);
  if (!left || !right) return false;
  if (for_product) vet_sides(source, *left, *right, semiring);
  return true;
}

std::pair<Matrix, Matrix> load_pair(const ProblemSource& source, const Messages& messages,
                                    bool for_product) {
  if (source.random) return random_operands(source);
  if (source.a.path == "-" && source.b.path == "-") {
    throw InputError("standard input can be read only once; give one of A and B as a file");
  }
  constexpr std::string_view kForA = "VALUE,auto";
  constexpr std::string_view kForB = "auto,VALUE";
  const auto a =
      for_operand(kForA, [&] { return open_matrix_file(InputFile(source.a.path), source.a.text); });
  const auto b =
      for_operand(kForB, [&] { return open_matrix_file(InputFile(source.b.path), source.b.text); });
  const bool infinity_is_whole = source.operators.zero_is_infinite();
  const DType natural =
      source.operators.add_is_logical()
          ? DType::kBool
          : promote(a->natural_dtype(infinity_is_whole), b->natural_dtype(infinity_is_whole));
  const Semiring semiring(source.operators, source.dtype.value_or(natural));
  const bool is_vetted = with_notes_on_refusal({a.get(), b.get()}, messages, [&] {
    return vet_declared_sizes(source, *a, *b, semiring, for_product);
  });
  const auto read = [&](MatrixFile& file, const OperandFile& operand, bool vector_is_column) {
    return oriented(read_matrix(file, semiring, messages, vector_is_column), operand);
  };
  Matrix left = for_operand(kForA, [&] { return read(*a, source.a, false); });
  Matrix right = for_operand(kForB, [&] { return read(*b, source.b, source.b_vector_is_column); });
  if (for_product && !is_vetted) {
    vet_sides(source, {left.rows(), left.cols()}, {right.rows(), right.cols()}, semiring);
  }
  return {std::move(left), std::move(right)};
}

}  // namespace

Matrix read_matrix(MatrixFile& file, const Semiring& semiring, const Messages& messages,
                   bool vector_is_column) {
  Matrix matrix =
      file.read({semiring.value_rules(), vector_is_column,
                 [&](Word a, Word b) { return semiring.add_operands(a, b); },
                 semiring.custom() == nullptr && semiring.operators().zero_is_infinite()});
  for (const std::string& note : file.notes()) messages.note(note);
  return matrix;
}

Matrix load_matrix(const OperandFile& file, const Semiring& semiring, const Messages& messages,
                   const std::function<void(Sides)>& vet) {
  const auto opened = open_matrix_file(InputFile(file.path), file.text);
  const auto sides = declared_sides(*opened, file, semiring.dtype(), false);
  if (sides && vet) with_notes_on_refusal({opened.get()}, messages, [&] { vet(*sides); });
  Matrix matrix = oriented(read_matrix(*opened, semiring, messages), file);
  if (!sides && vet) vet({matrix.rows(), matrix.cols()});
  return matrix;
}

std::pair<Matrix, Matrix> load_operands(const ProblemSource& source, const Messages& messages) {
  return load_pair(source, messages, false);
}

Problem load_problem(const ProblemSource& source, const Messages& messages) {
  auto [a, b] = load_pair(source, messages, true);
  return {std::move(a), std::move(b), source.operators};
}

}  // namespace systolic
