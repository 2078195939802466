// An oracle: the number rules are written out here a second time, on purpose. Only the
// operators' names come from pe/.

#include "sim/checks/eigen_check.hpp"

#include <fmt/format.h>

#include <Eigen/Core>

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "matrix/number_format.hpp"

namespace systolic {
namespace {

template <class T>
using Table = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using Line = Eigen::Array<T, 1, Eigen::Dynamic>;
template <class T>
using Limits = std::numeric_limits<T>;
using Difference = std::optional<std::string>;

/// Integer infinities become real ones when `T` is a float.
template <class T>
T value_at(const Matrix& matrix, Element at, bool infinities) {
  return visit_dtype(matrix.dtype(), [&]<class Stored>(Stored) -> T {
    const Stored value = matrix.values<Stored>()[at.row * matrix.cols() + at.col];
    if constexpr (kIsHalf<Stored>) {
      return static_cast<T>(static_cast<float>(value));
    } else {
      if (infinities && value == Limits<Stored>::max()) return Limits<T>::infinity();
      if (infinities && value == Limits<Stored>::min()) return -Limits<T>::infinity();
      return static_cast<T>(value);
    }
  });
}

template <class T>
Table<T> table_of(const Matrix& matrix, bool infinities) {
  Table<T> table(matrix.rows(), matrix.cols());
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Index col = 0; col < matrix.cols(); ++col) {
      table(row, col) = value_at<T>(matrix, {row, col}, infinities);
    }
  }
  return table;
}

std::string describe(const Problem& problem, const Matrix& result, Element at,
                     std::string_view expected) {
  const Encoding encoding = problem.semiring().sum_encoding();
  return fmt::format("C[{}][{}] is {} but Eigen has {}", at.row, at.col,
                     result.present(at) ? format_number(result.word(at), encoding) : "absent",
                     expected);
}

/// Any semiring, a row of C at a time. `T` is the accumulator's own type for floats, a float
/// that holds them exactly for integers with infinities, and int64 for the rest.
template <class T>
class RowOracle {
 public:
  explicit RowOracle(const Problem& problem)
      : problem_(problem),
        operators_(problem.semiring().operators()),
        dtype_(problem.a().dtype()),
        infinities_(is_integer(dtype_) && std::is_floating_point_v<T>),
        b_(table_of<T>(problem.b(), infinities_)) {}

  Difference check_row(Index row, const Matrix& result, const TermsSummed& terms,
                       Stopwatch& stopwatch) {
    stopwatch.time([&] { compute_row(row, terms); });
    for (Index col = 0; col < result.cols(); ++col) {
      const T found = value_at<T>(result, {row, col}, infinities_);
      const T expected = sums_(col);
      const bool same = found == expected || (std::isnan(found) && std::isnan(expected));
      // A dense result that stopped early has no mask to say what is yet unreached.
      const bool tells_absence = !terms || problem_.has_absent_entries();
      if (same && (!tells_absence || result.present({row, col}) == reached_(col))) continue;
      return describe(problem_, result, {row, col},
                      reached_(col) ? fmt::format("{}", expected) : "nothing");
    }
    return std::nullopt;
  }

 private:
  void compute_row(Index row, const TermsSummed& terms) {
    const auto [m, k, n] = problem_.shape();
    Line<Index> depth = Line<Index>::Constant(n, k);
    for (Index col = 0; terms && col < n; ++col) depth(col) = terms({row, col});
    const bool all_join = !terms && problem_.b().presence().empty();
    sums_.setConstant(n, identity());
    reached_.setConstant(n, false);
    for (Index s = 0; s < k; ++s) {
      if (!problem_.a().present({row, s})) continue;
      left_.setConstant(n, value_at<T>(problem_.a(), {row, s}, infinities_));
      right_ = b_.row(s);
      combine(operators_.mul, left_, right_);
      for (Index col = 0; col < n && !all_join; ++col) {
        const bool joins = s < depth(col) && problem_.b().present({s, col});
        reached_(col) = reached_(col) || joins;
        if (!joins) left_(col) = identity();
      }
      if (all_join) reached_.setConstant(true);
      combine(operators_.add, sums_, left_);
    }
  }

  T identity() const {
    const Operator add = operators_.add;
    if (add == Operator::kMin) return dtype_ == DType::kBool ? 1 : Limits<T>::infinity();
    if (add == Operator::kMax) return dtype_ == DType::kBool ? 0 : -Limits<T>::infinity();
    return add == Operator::kTimes || add == Operator::kAnd ? 1 : 0;
  }

  /// x = x op y
  void combine(Operator op, Line<T>& x, const Line<T>& y) const {
    using Ring = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
    const auto& ring_x = x.template cast<Ring>();
    const auto& ring_y = y.template cast<Ring>();
    const auto zero = T{0};
    // clang-format off
    switch (op) {
      case Operator::kPlus: x = (ring_x + ring_y).template cast<T>(); break;
      case Operator::kTimes: x = (ring_x * ring_y).template cast<T>(); break;
      case Operator::kMin: x = (x <= y || y.isNaN()).select(x, y); break;
      case Operator::kMax: x = (x >= y || y.isNaN()).select(x, y); break;
      case Operator::kOr: x = (x != zero || y != zero).template cast<T>(); break;
      case Operator::kAnd: x = (x != zero && y != zero).template cast<T>(); break;
      case Operator::kXor: x = ((x != zero) != (y != zero)).template cast<T>(); break;
      case Operator::kFirst: break;
      case Operator::kSecond: x = y; break;
      case Operator::kPair: x.setOnes(); break;
      case Operator::kAbsDiff: x = (x > y).select(ring_x - ring_y, ring_y - ring_x).template cast<T>(); break;
      case Operator::kSqDiff: x = (ring_x - ring_y).square().template cast<T>(); break;
    }
    // clang-format on
    fit_accumulator(x);
  }

  void fit_accumulator(Line<T>& x) const {
    if constexpr (std::is_integral_v<T>) {
      if (dtype_ == DType::kBool) {
        x = x.min(T{1});
      } else if (dtype_ != DType::kInt64) {
        x = x.template cast<std::int32_t>().template cast<T>();
      }
    } else if (infinities_) {
      const T bound = std::ldexp(T{1}, dtype_ == DType::kInt64 ? 63 : 31);
      x = (x >= bound - 1).select(Limits<T>::infinity(), x);
      x = (x <= -bound).select(-Limits<T>::infinity(), x);
    }
  }

  const Problem& problem_;
  OperatorPair operators_;
  DType dtype_;
  bool infinities_;
  Table<T> b_;
  Line<T> left_;
  Line<T> right_;
  Line<T> sums_;
  Line<bool> reached_;
};

template <class T>
Difference check_by_rows(const Problem& problem, const Matrix& result, const TermsSummed& terms,
                         Stopwatch& stopwatch) {
  RowOracle<T> oracle(problem);
  Difference difference;
  for (Index row = 0; row < result.rows() && !difference; ++row) {
    difference = oracle.check_row(row, result, terms, stopwatch);
  }
  return difference;
}

/// Eigen's own matrix product, which sums in another order.
template <class T>
Difference check_float_product(const Problem& problem, const Matrix& result, Stopwatch& stopwatch) {
  const Table<double> a = table_of<double>(problem.a(), false);
  const Table<double> b = table_of<double>(problem.b(), false);
  const auto product = [](const Table<double>& left, const Table<double>& right) {
    Table<double> table(left.rows(), right.cols());
    table.matrix().noalias() = left.matrix() * right.matrix();
    return table;
  };
  const Table<double> expected = stopwatch.time([&] { return product(a, b); });
  const Table<double> sizes = product(a.abs(), b.abs());
  const auto depth = static_cast<double>(a.cols());
  std::optional<RowOracle<T>> in_order;
  for (Index row = 0; row < result.rows(); ++row) {
    // Near infinity the order of the sum decides the outcome, so there it has to be ours.
    if (!(sizes.row(row) < Limits<T>::max() / 2).all()) {
      if (!in_order) in_order.emplace(problem);
      if (auto difference = in_order->check_row(row, result, nullptr, stopwatch)) return difference;
      continue;
    }
    for (Index col = 0; col < result.cols(); ++col) {
      const double error = value_at<double>(result, {row, col}, false) - expected(row, col);
      const double allowed =
          depth * (Limits<T>::epsilon() * sizes(row, col) + Limits<T>::denorm_min());
      if (std::fabs(error) <= allowed && result.present({row, col})) continue;
      return describe(problem, result, {row, col}, fmt::format("{}", expected(row, col)));
    }
  }
  return std::nullopt;
}

/// Whether every sum, difference and product of two entries is exact in a double.
bool is_small(const Matrix& matrix) {
  const Table<double> sizes = table_of<double>(matrix, true).abs();
  return (sizes < 0x1p25 || sizes.isInf()).all();
}

Difference check(const Problem& problem, const Matrix& result, const TermsSummed& terms,
                 Stopwatch& stopwatch) {
  const DType dtype = problem.a().dtype();
  const OperatorPair operators = problem.semiring().operators();
  const bool is_plain_product = operators == OperatorPair{} && !terms &&
                                !problem.has_absent_entries() && !problem.shape().empty();
  if (dtype == DType::kFloat64) {
    return is_plain_product ? check_float_product<double>(problem, result, stopwatch)
                            : check_by_rows<double>(problem, result, terms, stopwatch);
  }
  if (is_float(dtype)) {
    return is_plain_product ? check_float_product<float>(problem, result, stopwatch)
                            : check_by_rows<float>(problem, result, terms, stopwatch);
  }
  if (dtype == DType::kBool ||
      (operators.add != Operator::kMin && operators.add != Operator::kMax)) {
    return check_by_rows<std::int64_t>(problem, result, terms, stopwatch);
  }
  static_assert(Limits<long double>::digits >= 64, "long double must hold every int64");
  const bool fits_double =
      dtype != DType::kInt64 || (is_small(problem.a()) && is_small(problem.b()));
  return fits_double ? check_by_rows<double>(problem, result, terms, stopwatch)
                     : check_by_rows<long double>(problem, result, terms, stopwatch);
}

}  // namespace

void check_eigen_takes(const Semiring& semiring) {
  if (semiring.custom() == nullptr) return;
  throw InputError(
      fmt::format("the eigen check has only the built-in operators; check the custom semiring {} "
                  "with systemc or fast",
                  semiring.name()));
}

std::optional<std::string> check_with_eigen(const Problem& problem, const Matrix& result,
                                            const TermsSummed& terms, double* seconds) {
  check_eigen_takes(problem.semiring());
  Stopwatch stopwatch;
  Difference difference = check(problem, result, terms, stopwatch);
  if (seconds != nullptr) *seconds = stopwatch.seconds();
  return difference;
}

}  // namespace systolic
