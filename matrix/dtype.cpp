#include "matrix/dtype.hpp"

#include <algorithm>

namespace systolic {

Index byte_size(DType dtype) {
  return visit_dtype(dtype, [](auto value) { return Index{sizeof(value)}; });
}

int bit_width(DType dtype) {
  return dtype == DType::kBool ? 1 : static_cast<int>(8 * byte_size(dtype));
}

DType accumulator_dtype(DType dtype) {
  if (dtype == DType::kBool) return dtype;
  return std::max(dtype, is_float(dtype) ? DType::kFloat32 : DType::kInt32);
}

DType promote(DType left, DType right) {
  const DType low = std::min(left, right);
  const DType high = std::max(left, right);
  if (low == DType::kFloat16 && high == DType::kBFloat16) return DType::kFloat32;
  if (!is_integer(low) || !is_float(high) || low == DType::kInt8) return high;
  return low == DType::kInt16 ? std::max(high, DType::kFloat32) : DType::kFloat64;
}

}  // namespace systolic
