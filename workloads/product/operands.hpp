#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "base/messages.hpp"
#include "matrix/formats/matrix_file.hpp"
#include "streams/problem.hpp"

namespace systolic {

struct OperandFile {
  std::filesystem::path path;  ///< `-` is standard input.
  TextOptions text = {};
  bool transpose = false;
};

/// Two files, or a shape to fill with seeded random values.
struct ProblemSource {
  OperandFile a = {};
  OperandFile b = {};
  std::optional<Shape> random = std::nullopt;
  std::uint64_t seed = 0;
  OperatorPair operators = {};
  std::optional<DType> dtype = std::nullopt;  ///< Without it, the semiring and the files decide.
  bool b_vector_is_column = true;             ///< For a one-dimensional NumPy array.
  /// `load_problem` calls this once, as soon as the sizes are known: for every format that can
  /// tell them, before it takes memory for the operands. It may throw, to refuse.
  std::function<void(Shape, const Semiring&)> vet = nullptr;
};

/// A and B in one element type, whether or not their shapes make a product.
std::pair<Matrix, Matrix> load_operands(const ProblemSource& source, const Messages& messages = {});
Problem load_problem(const ProblemSource& source, const Messages& messages = {});

/// One file in the semiring's operand type, with repeated entries joined by ADD. `vet` may refuse
/// its size: if the file declares that, before any memory is taken.
Matrix load_matrix(const OperandFile& file, const Semiring& semiring, const Messages& messages = {},
                   const std::function<void(Sides)>& vet = nullptr);
Matrix read_matrix(MatrixFile& file, const Semiring& semiring, const Messages& messages,
                   bool vector_is_column = false);

}  // namespace systolic
