#include "gpu/toolkit.hpp"

#include "matrix/random_matrix.hpp"
#include "tests/gpu/support.hpp"

namespace systolic::test {
namespace {

using enum DType;
using gpu::AddKernel;
using gpu::DotKernel;

Matrix doubles(std::string_view text) { return matrix_of(text, {{}, kFloat64}); }
Matrix floats(std::string_view text) { return matrix_of(text, {{}, kFloat32}); }

std::string inverse_error(const Matrix& a) {
  return input_error_of([&] { gpu::inverse(shared_context(), a); });
}

gpu::Run expect_sum(Index rows, Index cols, DType dtype, AddKernel kernel, Spice spice = {},
                    std::optional<Index> chunk_bytes = {}) {
  const Matrix a = fresh_problem({rows, cols, 0}, {{}, dtype}, spice).a();
  const Matrix b = fresh_problem({rows, cols, 0}, {{}, dtype}, spice).a();
  const gpu::Result sum = gpu::add(shared_context(), a, b, kernel, chunk_bytes);
  EXPECT_EQ(gpu::check_add_with_eigen(a, b, sum.matrix), std::nullopt) << sum.run.kernel;
  return sum.run;
}

TEST(Add, EveryKernelAgreesWithEigenAtAwkwardSizesAndInChunks) {
  for (const auto kernel : {AddKernel::kTiled, AddKernel::kFlat, AddKernel::kGrid}) {
    for (const auto& [rows, cols] : {std::pair{1, 1}, {1, 300}, {70, 1}, {33, 65}}) {
      EXPECT_EQ(expect_sum(rows, cols, kFloat32, kernel, {true}).kernel,
                gpu::kAddKernelNames[kernel]);
    }
    EXPECT_EQ(expect_sum(5, 25, kFloat32, kernel, {}, 40).chunks, 15);
    EXPECT_EQ(expect_sum(5, 4, kFloat32, kernel, {}, 40).chunks, 3);
    EXPECT_EQ(expect_sum(0, 4, kFloat32, kernel).timing.launches, 0);
  }
}

TEST(Add, TakesOtherTypesAndAbsentEntries) {
  for (const DType dtype : {kBool, kInt8, kInt64, kFloat16}) {
    expect_sum(9, 35, dtype, AddKernel::kTiled, {true, true});
  }
  EXPECT_EQ(text_of(gpu::add(shared_context(), matrix_of("1,_,_"), matrix_of("2,5,_")).matrix),
            "3,5,_");
}

TEST(Dot, TheSequentialPassHasTheArraysBits) {
  const Problem problem = fresh_problem({1, 1000, 1}, semiring_of("arithmetic"));
  const auto result = gpu::dot(shared_context(), problem.a(), problem.b(), DotKernel::kSequential);
  EXPECT_TRUE(same_matrix(result.matrix, scalar_fold(problem)));
  EXPECT_EQ(result.run.kernel, "sequential");
  EXPECT_EQ(gpu::check_dot_with_eigen(problem.a(), problem.b(), result.matrix), std::nullopt);
}

TEST(Dot, TheTreeAddsInPairsWhateverTheChunks) {
  for (const Index length : {1, 2, 255, 257, 70001}) {
    const Problem problem = fresh_problem({1, length, 1}, semiring_of("arithmetic"));
    std::vector<float> terms(length);
    std::ranges::transform(problem.a().values<float>(), problem.b().values<float>(), terms.begin(),
                           std::multiplies());
    for (Index gap = 1; gap < length; gap *= 2) {
      for (Index index = 0; index + gap < length; index += 2 * gap) {
        terms[index] += terms[index + gap];
      }
    }
    for (const Index chunk_bytes : {1 << 20, 400}) {
      const Matrix product =
          gpu::dot(shared_context(), problem.a(), problem.b(), DotKernel::kTree, chunk_bytes)
              .matrix;
      EXPECT_EQ(product.word({0, 0}), to_word(terms[0])) << length;
      EXPECT_EQ(gpu::check_dot_with_eigen(problem.a(), problem.b(), product), std::nullopt);
    }
  }
}

TEST(Dot, TheTreeIsExactOnIntegersAndSkipsAbsentEntries) {
  for (const DType dtype : {kInt8, kInt64}) {
    const Problem problem = fresh_problem({1, 700, 1}, {{}, dtype}, {true, true});
    const Matrix product = gpu::dot(shared_context(), problem.a(), problem.b()).matrix;
    EXPECT_EQ(product.word({0, 0}), scalar_fold(problem).word({0, 0}));
    EXPECT_EQ(gpu::check_dot_with_eigen(problem.a(), problem.b(), product), std::nullopt);
  }
  for (const auto kernel : {DotKernel::kTree, DotKernel::kSequential}) {
    const auto dot = [&](const Matrix& a, const Matrix& b) {
      return text_of(gpu::dot(shared_context(), a, b, kernel).matrix);
    };
    EXPECT_EQ(dot(floats("inf,2"), floats("_,3")), "6");
    EXPECT_EQ(dot(floats("1,_"), floats("_/3")), "_");
    EXPECT_EQ(dot(Matrix(kFloat32, 1, 0), Matrix(kFloat32, 0, 1)), "_");
  }
}

TEST(Matvec, TakesARowOrAColumn) {
  for (const char* vector : {"1,0,2", "1/0/2"}) {
    const auto result = gpu::matvec(shared_context(), floats("1,2,3/4,5,6"), floats(vector));
    EXPECT_EQ(text_of(result.matrix), "7/16");
    EXPECT_EQ(result.run.kernel, "naive");
  }
}

TEST(Toolkit, ShapesThatDoNotFitAreExplained) {
  gpu::Context& context = shared_context();
  const Matrix square = floats("1,2/3,4");
  const Matrix row = floats("1,2,3");
  EXPECT_THAT(input_error_of([&] { gpu::add(context, square, row); }), HasSubstr("same shape"));
  EXPECT_THAT(input_error_of([&] { gpu::add(context, row, doubles("1,2,3")); }),
              HasSubstr("one element type"));
  EXPECT_THAT(input_error_of([&] { gpu::dot(context, row, square); }),
              HasSubstr("B is 2x2, which is not a vector"));
  EXPECT_THAT(input_error_of([&] { gpu::dot(context, row, floats("1,2")); }),
              HasSubstr("A has 3 entries and B has 2"));
  EXPECT_THAT(input_error_of([&] { gpu::matvec(context, square, row); }),
              HasSubstr("B has 3 entries"));
  EXPECT_THAT(inverse_error(row), HasSubstr("only a square matrix"));
  EXPECT_THAT(inverse_error(floats("1,2/nan,4")), HasSubstr("A[1][0] is nan"));
}

TEST(Inverse, PivotsAndIgnoresTheScaleOfRows) {
  const auto inverse = [](const Matrix& a) {
    return text_of(gpu::inverse(shared_context(), a).matrix);
  };
  EXPECT_EQ(inverse(matrix_of("0,2/-4,_")), "0,-0.25/0.5,0");
  EXPECT_EQ(inverse(doubles("1e-20,1/1,1")), "-1,1/1,-1e-20");
  EXPECT_EQ(inverse(doubles("1e-200,0/0,1")), "1e+200,0/0,1");
  EXPECT_EQ(inverse(Matrix(kFloat64, 0, 0)), "");
}

TEST(Inverse, FindsAPivotInAnyRow) {
  constexpr Index kSide = 131;
  Matrix permutation(kFloat32, kSide, kSide);
  for (Index row = 0; row < kSide; ++row) {
    permutation.set_word({row, (row * 47 + 5) % kSide}, to_word(1.0F));
  }
  EXPECT_TRUE(
      same_matrix(gpu::inverse(shared_context(), permutation).matrix, transposed(permutation)));
}

TEST(Inverse, AgreesWithEigen) {
  for (const DType dtype : {kFloat16, kFloat32, kFloat64}) {
    for (const Index n : {1, 2, 33, 70}) {
      const Matrix a = random_matrix(dtype, n, n, n);
      const Matrix inverse = gpu::inverse(shared_context(), a).matrix;
      EXPECT_EQ(gpu::check_inverse_with_eigen(a, inverse), std::nullopt) << n;
    }
  }
}

TEST(Inverse, RefusesASingularMatrixEvenWhenRoundingHidesIt) {
  for (const char* text : {"0", "1,2/2,4", "1,2,3/4,5,6/7,8,9",
                           "0.1,0.2,0.3/0.4,0.5,0.6/0.7,0.8,0.9", "1,0,2/3,0,4/5,0,7"}) {
    EXPECT_THAT(inverse_error(doubles(text)), HasSubstr("singular in float64")) << text;
    EXPECT_THAT(inverse_error(floats(text)), HasSubstr("use float64")) << text;
  }
  // Every pivot of this one is 1, but its inverse grows as 2^n.
  Matrix steep(kFloat32, 40, 40);
  for (Index row = 0; row < 40; ++row) {
    for (Index col = row; col < 40; ++col)
      steep.values<float>()[row * 40 + col] = col == row ? 1 : -1;
  }
  EXPECT_THAT(inverse_error(steep), HasSubstr("condition number"));
  EXPECT_THAT(inverse_error(floats("1e-40")), HasSubstr("too large for float32"));
}

TEST(EigenChecks, NameTheFirstDifference) {
  const Matrix a = doubles("1,2/3,4");
  EXPECT_EQ(gpu::check_add_with_eigen(a, a, doubles("2,4/7,9")), "C[1][0] is 7 but Eigen has 6");
  EXPECT_EQ(gpu::check_add_with_eigen(a, a, doubles("2,_/6,8")),
            "C[0][1] is absent but Eigen has 4");
  EXPECT_THAT(gpu::check_add_with_eigen(a, a, floats("2,4/6,8")).value_or(""),
              HasSubstr("2x2 of float32"));

  const Matrix row = floats("1,2,3");
  EXPECT_EQ(gpu::check_dot_with_eigen(row, row, floats("14")), std::nullopt);
  EXPECT_NE(gpu::check_dot_with_eigen(row, row, floats("14.000001")), std::nullopt);
  EXPECT_EQ(gpu::check_dot_with_eigen(row, row, floats("14.001")),
            "C[0][0] is 14.001 but Eigen has 14");
  EXPECT_NE(gpu::check_dot_with_eigen(row, row, floats("nan")), std::nullopt);
  EXPECT_NE(gpu::check_dot_with_eigen(row, floats("1,inf,1"), floats("-inf")), std::nullopt);
  EXPECT_EQ(gpu::check_dot_with_eigen(row, floats("1,inf,1"), floats("inf")), std::nullopt);
  EXPECT_NE(gpu::check_dot_with_eigen(matrix_of("2"), matrix_of("3"), matrix_of("5")),
            std::nullopt);

  EXPECT_EQ(gpu::check_inverse_with_eigen(a, doubles("-2,1/1.5,-0.5")), std::nullopt);
  EXPECT_THAT(gpu::check_inverse_with_eigen(a, doubles("-2,1/1.500000001,-0.5")).value_or(""),
              HasSubstr("C[1][0] is 1.500000001"));
  EXPECT_EQ(gpu::check_inverse_with_eigen(doubles("1,1/1,1"), a), "Eigen finds A singular");
}

TEST(EigenChecks, RejectZerosAndALostStepInALongSum) {
  gpu::Context& context = shared_context();
  for (const DType dtype : {kFloat16, kFloat32, kFloat64}) {
    const Matrix a = random_matrix(dtype, 1, 131072, 1);
    const Matrix b = random_matrix(dtype, 131072, 1, 2);
    Matrix shorter = a;
    shorter.set_word({0, 131071}, 0);
    const Matrix zero(accumulator_dtype(dtype), 1, 1);
    EXPECT_NE(gpu::check_dot_with_eigen(a, b, zero), std::nullopt);
    for (const auto kernel : {DotKernel::kTree, DotKernel::kSequential}) {
      EXPECT_EQ(gpu::check_dot_with_eigen(a, b, gpu::dot(context, a, b, kernel).matrix),
                std::nullopt);
      EXPECT_NE(gpu::check_dot_with_eigen(a, b, gpu::dot(context, shorter, b, kernel).matrix),
                std::nullopt);
    }
  }
  const Matrix a = random_matrix(kFloat32, 1, 131072, 1);
  Matrix sum = gpu::add(context, a, a).matrix;
  sum.set_word({0, 131071}, sum.word({0, 131071}) ^ 1U);
  EXPECT_THAT(gpu::check_add_with_eigen(a, a, sum).value_or(""), HasSubstr("C[0][131071]"));
}

TEST(EigenChecks, TheTreesBitsAreKnownForAnyOperands) {
  for (Index length = 1; length < 40; ++length) {
    const Problem problem = fresh_problem({1, length, 1}, {{}, kFloat32}, {true, length % 2 == 0});
    const Matrix product = gpu::dot(shared_context(), problem.a(), problem.b()).matrix;
    EXPECT_EQ(gpu::check_dot_with_eigen(problem.a(), problem.b(), product), std::nullopt);
  }
}

TEST(EigenChecks, RejectAWrongInverseOfALargeOrIllConditionedMatrix) {
  const Matrix large = random_matrix(kFloat32, 200, 200, 1);
  for (const Matrix& a : {large, floats("1,1/1,1.000001")}) {
    EXPECT_EQ(gpu::check_inverse_with_eigen(a, gpu::inverse(shared_context(), a).matrix),
              std::nullopt);
    EXPECT_NE(gpu::check_inverse_with_eigen(a, Matrix(kFloat32, a.rows(), a.cols())), std::nullopt);
  }
  // Much like what an elimination that skips the last column gives.
  Matrix unfinished = large;
  for (Index row = 0; row < 200; ++row)
    unfinished.set_word({row, 199}, to_word(row == 199 ? 1.0F : 0.0F));
  EXPECT_NE(gpu::check_inverse_with_eigen(large, gpu::inverse(shared_context(), unfinished).matrix),
            std::nullopt);
}

}  // namespace
}  // namespace systolic::test
