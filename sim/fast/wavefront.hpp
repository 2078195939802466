#pragma once

#include "sim/fast/block.hpp"
#include "streams/schedule.hpp"

namespace systolic::fast {

/// Receives products in an order in which each output's come by ascending s.
class ProductSink {
 public:
  virtual ~ProductSink() = default;
  virtual void on_block(const Block& block) = 0;
  virtual void on_diagonal(const Diagonal& diagonal) = 0;
};

/// Hands over the products that the array makes after tick `from`, up to and including tick `to`:
/// in blocks as large as can be, and tick by tick where the wavefront cuts through a fold.
void for_each_product(const Schedule& schedule, Index from, Index to, ProductSink& sink);

}  // namespace systolic::fast
