#include "sim/fast/mac_counter.hpp"

#include <array>

namespace systolic::fast {
namespace {

/// Tells by an operand's bits whether it is there and whether it is zero.
template <class Bits>
class OperandTest {
 public:
  OperandTest(const Matrix& matrix, const Semiring& semiring)
      : bytes_(matrix.bytes().data()),
        presence_(matrix.presence().empty() ? nullptr : matrix.presence().data()),
        zero_(static_cast<Bits>(semiring.operand_zero())),
        compared_(static_cast<Bits>(semiring.zero_bits())) {}

  bool is_dense() const { return presence_ == nullptr; }
  std::int32_t present(Index offset) const { return is_dense() ? 1 : presence_[offset]; }
  std::int32_t nonzero(Index offset) const {
    Bits bits = 0;
    std::memcpy(&bits, bytes_ + offset * sizeof(Bits), sizeof(Bits));
    return (static_cast<Bits>(bits & compared_) != zero_ ? 1 : 0) & present(offset);
  }

 private:
  const std::byte* bytes_;
  const Bool* presence_;
  Bits zero_;
  Bits compared_;
};

/// For each s, every entry in A's column meets every entry in B's row.
template <class TestA, class TestB>
Index count_pairs(const Shape& shape, const Block& block, const TestA& in_a, const TestB& in_b) {
  Index pairs = 0;
  std::array<std::int32_t, 1024> columns;
  for_each_piece(block.s, std::ssize(columns), [&](Range steps) {
    const Index count = steps.size();
    std::fill_n(columns.begin(), count, 0);
    for (Index i = block.i.begin; i < block.i.end; ++i) {
      for (Index s = 0; s < count; ++s) columns[s] += in_a(i * shape.k + steps.begin + s);
    }
    for (Index s = 0; s < count; ++s) {
      std::int32_t row = 0;
      for (Index j = block.j.begin; j < block.j.end; ++j)
        row += in_b((steps.begin + s) * shape.n + j);
      pairs += Index{columns[s]} * row;
    }
  });
  return pairs;
}

template <class Bits>
MacCounts count(const Shape& shape, const Block& block, OperandTest<Bits> a, OperandTest<Bits> b) {
  const Index total = a.is_dense() && b.is_dense()
                          ? block.volume()
                          : count_pairs(
                                shape, block, [a](Index at) { return a.present(at); },
                                [b](Index at) { return b.present(at); });
  const Index nonzero = count_pairs(
      shape, block, [a](Index at) { return a.nonzero(at); },
      [b](Index at) { return b.nonzero(at); });
  return {total, total - nonzero};
}

template <class Bits>
MacCounts count(const Shape& shape, const Diagonal& diagonal, OperandTest<Bits> a,
                OperandTest<Bits> b) {
  Index total = 0;
  Index nonzero = 0;
  for (Index j = diagonal.j.begin, s = diagonal.first_s; j < diagonal.j.end; ++j, --s) {
    total += a.present(diagonal.i * shape.k + s) & b.present(s * shape.n + j);
    nonzero += a.nonzero(diagonal.i * shape.k + s) & b.nonzero(s * shape.n + j);
  }
  return {total, total - nonzero};
}

template <class Region>
MacCounts count_region(const Problem& problem, const Region& region) {
  return visit_dtype(problem.a().dtype(), [&]<class T>(T) {
    using Test = OperandTest<BitsOf<T>>;
    return count(problem.shape(), region, Test(problem.a(), problem.semiring()),
                 Test(problem.b(), problem.semiring()));
  });
}

}  // namespace

MacCounts count_macs(const Problem& problem, const Block& block) {
  return count_region(problem, block);
}

MacCounts count_macs(const Problem& problem, const Diagonal& diagonal) {
  return count_region(problem, diagonal);
}

}  // namespace systolic::fast
