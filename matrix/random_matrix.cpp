#include "matrix/random_matrix.hpp"

#include <random>

namespace systolic {
namespace {

// The standard fixes the generator's output but not its distributions', so scale by hand.
template <class T>
T scale(std::uint64_t bits) {
  if constexpr (kIsBool<T>) {
    return static_cast<T>(bits >> 63U);
  } else if constexpr (kIsInteger<T>) {
    return static_cast<T>(static_cast<int>(bits % 19) - 9);
  } else {
    const double unit = static_cast<double>(bits >> 11U) * 0x1p-52 - 1;
    if constexpr (kIsHalf<T>) {
      return T::nearest(unit);
    } else {
      return static_cast<T>(unit);
    }
  }
}

}  // namespace

Matrix random_matrix(DType dtype, Index rows, Index cols, std::uint64_t seed,
                     std::uint32_t stream) {
  std::seed_seq seeds{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32U),
                      stream};
  std::mt19937_64 generator(seeds);
  Matrix matrix(dtype, rows, cols);
  visit_dtype(dtype, [&]<class T>(T) {
    for (T& value : matrix.values<T>()) value = scale<T>(generator());
  });
  return matrix;
}

}  // namespace systolic
