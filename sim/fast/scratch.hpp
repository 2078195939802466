#pragma once

#include <memory>
#include <new>

#include "matrix/dtype.hpp"

namespace systolic::fast {

inline constexpr std::align_val_t kVectorAlignment{64};

struct FreeScratch {
  void operator()(void* memory) const { ::operator delete(memory, kVectorAlignment); }
};

/// Vector-aligned memory, not initialised.
template <class T>
using Scratch = std::unique_ptr<T[], FreeScratch>;  // NOLINT(modernize-avoid-c-arrays)

template <class T>
Scratch<T> allocate_scratch(Index count) {
  return Scratch<T>(static_cast<T*>(::operator new(count * sizeof(T), kVectorAlignment)));
}

}  // namespace systolic::fast
