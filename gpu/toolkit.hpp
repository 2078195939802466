#pragma once

// The basic operations besides the product, and their checks against Eigen. A vector is a matrix
// of one row or one column. Operands share an element type, and results have its accumulator's.

#include "gpu/product.hpp"

namespace systolic::gpu {

enum class AddKernel : std::uint8_t { kTiled, kFlat, kGrid };
inline constexpr EnumNames<AddKernel, 3> kAddKernelNames{"add kernel", {"tiled", "flat", "grid"}};

/// `tree` adds in pairs, so its floats round differently from the array's; `sequential` does not.
enum class DotKernel : std::uint8_t { kTree, kSequential };
inline constexpr EnumNames<DotKernel, 2> kDotKernelNames{"dot kernel", {"tree", "sequential"}};

/// A + B. An absent entry counts as 0, and an output is absent where both are.
Result add(Context& context, const Matrix& a, const Matrix& b, AddKernel kernel = AddKernel::kTiled,
           std::optional<Index> chunk_bytes = {});

/// The `plus_times` product of two vectors of one length, as a 1×1 matrix.
Result dot(Context& context, const Matrix& a, const Matrix& b, DotKernel kernel = DotKernel::kTree,
           std::optional<Index> chunk_bytes = {});

/// A times a vector, as a column.
Result matvec(Context& context, const Matrix& a, const Matrix& vector, OperatorPair operators = {},
              const ProductOptions& options = {});

/// In float32 for floats up to that size, and otherwise in float64. An absent entry counts as 0.
/// Throws an InputError if A is not square, not finite, or singular to working precision.
Result inverse(Context& context, const Matrix& a);

/// Each takes the operands and result of a call above, and describes the first difference.
std::optional<std::string> check_add_with_eigen(const Matrix& a, const Matrix& b,
                                                const Matrix& sum);
std::optional<std::string> check_dot_with_eigen(const Matrix& a, const Matrix& b,
                                                const Matrix& product);
std::optional<std::string> check_inverse_with_eigen(const Matrix& a, const Matrix& inverse);

}  // namespace systolic::gpu
