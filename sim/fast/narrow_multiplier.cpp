#include "sim/fast/narrow_multiplier.hpp"

#include <optional>

#include "sim/fast/tile_multiplier.hpp"

namespace systolic::fast {
namespace {

using Wide = std::int64_t;
using Narrow = std::int32_t;

/// The largest finite operand for which every product and sum stays well inside 32 bits.
Wide operand_limit(const Problem& problem) {
  const auto [add, mul] = problem.semiring().operators();
  if (add == Operator::kTimes) return 0;
  const Wide product_limit = (Wide{1} << 28) / (add == Operator::kPlus ? problem.shape().k : 1);
  const bool squares = mul == Operator::kTimes || mul == Operator::kSqDiff;
  const auto root = static_cast<Wide>(std::sqrt(static_cast<double>(product_limit)));
  return squares ? root : product_limit;
}

std::optional<Matrix> narrowed(const Matrix& matrix, Wide limit, bool infinities) {
  Matrix result(DType::kInt32, matrix.rows(), matrix.cols());
  if (find_runs().narrow(matrix.values<Wide>().data(), matrix.size(), infinities,
                         result.values<Narrow>().data()) > limit) {
    return std::nullopt;
  }
  if (!matrix.presence().empty()) {
    result.clear_presence();
    std::ranges::copy(matrix.presence(), result.presence().begin());
  }
  return result;
}

class NarrowMultiplier final : public PassMultiplier<Wide> {
 public:
  NarrowMultiplier(const Problem& problem, void* sums, Problem narrow_problem)
      : PassMultiplier(problem, sums),
        problem_(std::move(narrow_problem)),
        scratch_(allocate_scratch<Narrow>(problem.shape().m * problem.shape().n)),
        inner_(make_multiplier(problem_, scratch_.get())) {}

  Shape largest_block() const override {
    const Shape inner = inner_->largest_block();
    return {inner.m, 16 * inner.k, inner.n};
  }

  void add_block(const Block& block) const override {
    const bool infinities = problem_.semiring().integer_infinities();
    const auto scratch_at = [&](Index row) {
      return &scratch_[row * sums_stride() + block.j.begin];
    };
    for (Index row = block.i.begin; row < block.i.end; ++row) {
      find_runs().narrow(sums_at(row, block.j.begin), block.j.size(), infinities, scratch_at(row));
    }
    for_each_piece(block.s, inner_->largest_block().k, [&](Range steps) {
      inner_->add_block({block.i, steps, block.j});
    });
    for (Index row = block.i.begin; row < block.i.end; ++row) {
      find_runs().widen(scratch_at(row), block.j.size(), infinities, sums_at(row, block.j.begin));
    }
  }

 private:
  Problem problem_;
  Scratch<Narrow> scratch_;
  std::unique_ptr<Multiplier> inner_;
};

}  // namespace

std::unique_ptr<Multiplier> make_narrow_multiplier(const Problem& problem, void* sums) {
  const auto [m, k, n] = problem.shape();
  if (problem.a().dtype() != DType::kInt64 || std::min({m, k, n}) < kLeastReuse) return nullptr;
  const Wide limit = operand_limit(problem);
  if (limit == 0) return nullptr;
  const bool infinities = problem.semiring().integer_infinities();
  auto a = narrowed(problem.a(), limit, infinities);
  auto b = a ? narrowed(problem.b(), limit, infinities) : std::nullopt;
  if (!b) return nullptr;
  return std::make_unique<NarrowMultiplier>(
      problem, sums, Problem(std::move(*a), std::move(*b), problem.semiring().operators()));
}

}  // namespace systolic::fast
