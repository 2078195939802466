#include "pe/laws.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "matrix/number_format.hpp"

namespace systolic {
namespace {

using Sides = std::pair<Word, Word>;

class LawTester {
 public:
  explicit LawTester(const Semiring& semiring) : semiring_(semiring) {
    for (const double value : {1.0, 2.0, 0.0, 3.0, -1.0, -2.0, 5.0, 0.1, 0.2, 0.3, 0.7}) {
      if (const auto word = convert_number(value, {semiring.sum_encoding()}))
        samples_.push_back(*word);
    }
    samples_.push_back(semiring.zero());
  }

  /// `variables` is how many of x, y and z the law speaks of.
  Law test(std::string_view statement, int variables,
           const std::function<Sides(Word, Word, Word)>& sides) const {
    for (const Word x : samples_) {
      for (const Word y : samples_) {
        for (const Word z : samples_) {
          const auto [left, right] = sides(x, y, z);
          if (same(left, right)) continue;
          std::string values = "x = " + show(x);
          if (variables > 1) values += ", y = " + show(y);
          if (variables > 2) values += ", z = " + show(z);
          return {statement, fmt::format("{} gives {}, not {}", values, show(left), show(right))};
        }
      }
    }
    return {statement, std::nullopt};
  }

  Law test_unit(std::string_view statement) const {
    std::vector<Word> candidates = samples_;
    for (const double infinity : {HUGE_VAL, -HUGE_VAL}) {
      if (const auto word = convert_number(infinity, {semiring_.sum_encoding()})) {
        candidates.push_back(*word);
      }
    }
    const auto test_as_unit = [&](Word unit) {
      return test(statement, 1, [&](Word x, Word, Word) {
        const Word left = semiring_.multiply(unit, x);
        return Sides{same(left, x) ? semiring_.multiply(x, unit) : left, x};
      });
    };
    const auto works = [&](Word unit) { return !test_as_unit(unit).counter_example; };
    if (std::ranges::any_of(candidates, works)) return {statement, std::nullopt};
    return {statement, fmt::format("no value serves; with 1, {}",
                                   *test_as_unit(samples_.front()).counter_example)};
  }

 private:
  bool same(Word left, Word right) const {
    const Encoding encoding = semiring_.sum_encoding();
    return left == right || (to_double(left, encoding) == 0 && to_double(right, encoding) == 0);
  }
  std::string show(Word word) const { return format_number(word, semiring_.sum_encoding()); }

  Semiring semiring_;
  std::vector<Word> samples_;
};

}  // namespace

std::vector<Law> test_laws(const Semiring& semiring) {
  const Semiring wide(semiring.operators(), semiring.sum_encoding().dtype);
  const LawTester tester(wide);
  const auto add = [&](Word x, Word y) { return wide.add(x, y); };
  const auto mul = [&](Word x, Word y) { return wide.multiply(x, y); };
  const Word zero = wide.zero();
  // A product that is NaN is skipped by min and max, which makes it as good as zero.
  const auto as_term = [&](Word product) { return add(zero, product); };
  return {
      tester.test("ADD is associative", 3,
                  [&](Word x, Word y, Word z) {
                    return Sides{add(add(x, y), z), add(x, add(y, z))};
                  }),
      tester.test("ADD is commutative", 2,
                  [&](Word x, Word y, Word) {
                    return Sides{add(x, y), add(y, x)};
                  }),
      tester.test("ADD is idempotent", 1,
                  [&](Word x, Word, Word) {
                    return Sides{add(x, x), x};
                  }),
      tester.test("zero is ADD's identity", 1,
                  [&](Word x, Word, Word) {
                    return Sides{add(zero, x), x};
                  }),
      tester.test("MUL is associative", 3,
                  [&](Word x, Word y, Word z) {
                    return Sides{mul(mul(x, y), z), mul(x, mul(y, z))};
                  }),
      tester.test("MUL is commutative", 2,
                  [&](Word x, Word y, Word) {
                    return Sides{mul(x, y), mul(y, x)};
                  }),
      tester.test_unit("MUL has an identity"),
      tester.test("MUL distributes from the left", 3,
                  [&](Word x, Word y, Word z) {
                    return Sides{as_term(mul(x, add(y, z))), as_term(add(mul(x, y), mul(x, z)))};
                  }),
      tester.test("MUL distributes from the right", 3,
                  [&](Word x, Word y, Word z) {
                    return Sides{as_term(mul(add(x, y), z)), as_term(add(mul(x, z), mul(y, z)))};
                  }),
      tester.test("zero annihilates", 1, [&](Word x, Word, Word) {
        const Word left = as_term(mul(zero, x));
        return Sides{left == zero ? as_term(mul(x, zero)) : left, zero};
      })};
}

}  // namespace systolic
