#pragma once

#include <algorithm>

#include "sim/fast/scratch.hpp"

namespace systolic::fast {

/// An array whose values all move `stride` places up at the cost of moving a pointer down.
template <class T>
class Conveyor {
 public:
  Conveyor(Index size, Index stride)
      : size_(size),
        stride_(stride),
        slack_(stride == 0 ? 0 : 2 * size),
        memory_(allocate_scratch<T>(slack_ + size)),
        front_(memory_.get() + slack_) {
    std::fill_n(memory_.get(), slack_ + size, T{});
  }

  T* data() const { return front_; }

  /// The first `stride` places then hold stale values.
  void move() {
    if (front_ - memory_.get() < stride_) {
      front_ = std::copy_n(front_, size_, memory_.get() + slack_) - size_;
    }
    front_ -= stride_;
  }

 private:
  Index size_;
  Index stride_;
  Index slack_;
  Scratch<T> memory_;
  T* front_;
};

}  // namespace systolic::fast
