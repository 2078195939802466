// SuiteSparse:GraphBLAS as the oracle, for every pair of operators that it has.

#include "matrix/number_format.hpp"
#include "tests/support/engine_cases.hpp"
#include "workloads/product/product.hpp"

extern "C" {
#include <GraphBLAS.h>
}

namespace systolic::test {
namespace {

using enum DType;

void expect_success(GrB_Info status) { ASSERT_EQ(status, GrB_SUCCESS); }

/// In the order of `Operator`, as far as GraphBLAS has them.
std::vector<GrB_BinaryOp> operators_on(DType dtype) {
#define OPERATORS(T)                                                                  \
  {                                                                                   \
    GrB_PLUS_##T, GrB_TIMES_##T, GrB_MIN_##T, GrB_MAX_##T, GxB_LOR_##T, GxB_LAND_##T, \
        GxB_LXOR_##T, GrB_FIRST_##T, GrB_SECOND_##T, GxB_PAIR_##T                     \
  }
  if (dtype == kBool) return OPERATORS(BOOL);
  if (dtype == kInt64) return OPERATORS(INT64);
  return OPERATORS(FP64);
#undef OPERATORS
}

class PeerMatrix {
 public:
  explicit PeerMatrix(const Matrix& matrix) {
    GrB_Type type = matrix.dtype() == kBool    ? GrB_BOOL
                    : matrix.dtype() == kInt64 ? GrB_INT64
                                               : GrB_FP64;
    expect_success(GrB_Matrix_new(&handle, type, matrix.rows(), matrix.cols()));
    for (Index index = 0; index < matrix.size(); ++index) {
      const Element at{index / matrix.cols(), index % matrix.cols()};
      if (!matrix.present(at)) continue;
      const double value = to_double(matrix.word(at), {matrix.dtype()});
      expect_success(GrB_Matrix_setElement_FP64(handle, value, at.row, at.col));
    }
  }
  ~PeerMatrix() { GrB_Matrix_free(&handle); }
  PeerMatrix(const PeerMatrix&) = delete;
  PeerMatrix& operator=(const PeerMatrix&) = delete;

  GrB_Matrix handle = nullptr;
};

void expect_as_graphblas(const Problem& problem, const ProductOptions& options) {
  const Semiring& semiring = problem.semiring();
  const auto [add, mul] = semiring.operators();
  const auto operators = operators_on(semiring.dtype());
  GrB_Monoid monoid = nullptr;
  GrB_Semiring peer_semiring = nullptr;
  GrB_BinaryOp add_op = operators[static_cast<int>(add)];
  if (semiring.dtype() == kFloat64) {
    expect_success(GrB_Monoid_new_FP64(&monoid, add_op, from_word<double>(semiring.zero())));
  } else if (semiring.dtype() == kInt64) {
    expect_success(GrB_Monoid_new_INT64(&monoid, add_op, from_word<Index>(semiring.zero())));
  } else {
    expect_success(GrB_Monoid_new_BOOL(&monoid, add_op, semiring.zero() != 0));
  }
  expect_success(GrB_Semiring_new(&peer_semiring, monoid, operators[static_cast<int>(mul)]));

  const WriteBack& write_back = options.write_back;
  Matrix empty = problem.blank_result();
  empty.clear_presence();
  const PeerMatrix c(write_back.addend ? *write_back.addend : empty);
  const PeerMatrix mask(write_back.mask ? *write_back.mask : empty);
  expect_success(GrB_mxm(c.handle, write_back.mask ? mask.handle : nullptr,
                         write_back.addend ? add_op : nullptr, peer_semiring,
                         PeerMatrix(problem.a()).handle, PeerMatrix(problem.b()).handle,
                         write_back.complement_mask ? GrB_DESC_C : nullptr));

  const Matrix ours = run_product(problem, options).c;
  for (Index index = 0; index < ours.size(); ++index) {
    const Element at{index / ours.cols(), index % ours.cols()};
    double expected = 0;
    const bool present =
        GrB_Matrix_extractElement_FP64(&expected, c.handle, at.row, at.col) == GrB_SUCCESS;
    ASSERT_EQ(ours.present(at), present);
    ASSERT_NEAR(
        present ? to_double(ours.word(at), {ours.dtype()}) : ours.word(at) != semiring.zero(),
        expected, 1e-12);
  }
  GrB_Semiring_free(&peer_semiring);
  GrB_Monoid_free(&monoid);
}

TEST(GraphBlas, AgreesOnDenseSparseMaskedAndAccumulatedProducts) {
  expect_success(GrB_init(GrB_BLOCKING));
  Random random(1);
  for (const OperatorPair operators : all_operator_pairs()) {
    for (const DType dtype : {kBool, kInt64, kFloat64}) {
      // GraphBLAS has no differences, and its logical monoids are for booleans alone.
      if (operators.mul > Operator::kPair || (operators.add_is_logical() && dtype != kBool))
        continue;
      for (int variant = 0; variant < 6; ++variant) {
        const auto sparse = [&](DType type) {
          return std::make_shared<const Matrix>(
              random_problem({5, 6, 1}, {{}, type}, {false, true}, random).a());
        };
        const WriteBack write_back{variant % 3 == 2 || variant == 3 ? sparse(kBool) : nullptr,
                                   variant == 5, variant >= 3 ? sparse(dtype) : nullptr};
        const std::vector<EngineKind> engines{EngineKind::kFast, EngineKind::kSystemc,
                                              EngineKind::kRtl};
        const Machine machine{random_hardware(random, 4),
                              engines[random() % (dtype == kFloat64 ? 2 : 3)]};
        SCOPED_TRACE(operators.name() + " variant " + std::to_string(variant));
        ASSERT_NO_FATAL_FAILURE(expect_as_graphblas(
            random_problem({5, 3, 6}, {operators, dtype}, {false, variant > 0}, random),
            {.machine = machine, .write_back = write_back}));
      }
    }
  }
  GrB_finalize();
}

}  // namespace
}  // namespace systolic::test
