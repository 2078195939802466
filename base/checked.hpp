#pragma once

// Arithmetic on counts that users' sizes feed. Overflow is an InputError, never a wrapped count.

#include "base/error.hpp"
#include "base/index.hpp"

namespace systolic {

[[noreturn]] inline void throw_too_large_to_count() {
  throw InputError("the work is too large to count in 64 bits; split it");
}

template <class... Rest>
Index checked_product(Index first, Rest... rest) {
  if ((__builtin_mul_overflow(first, rest, &first) || ...)) throw_too_large_to_count();
  return first;
}

template <class... Rest>
Index checked_sum(Index first, Rest... rest) {
  if ((__builtin_add_overflow(first, rest, &first) || ...)) throw_too_large_to_count();
  return first;
}

}  // namespace systolic
