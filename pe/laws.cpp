#include "pe/laws.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "matrix/number_format.hpp"

namespace systolic {
namespace {

using Sides = std::pair<Word, Word>;

class LawTester {
 public:
  LawTester(const Semiring& semiring, const LawOptions& options)
      : semiring_(semiring), tolerance_(options.tolerance) {
    for (const double value : options.samples) {
      const auto word = convert_number(value, {semiring.sum_encoding()});
      if (!word) {
        throw InputError(fmt::format("the sample {} does not fit {}; leave it out", value,
                                     kDTypeNames[semiring.dtype()]));
      }
      samples_.push_back(*word);
    }
    if (samples_.empty()) samples_ = those_that_fit({1, 2, 0, 3, -1, -2, 5, 0.1, 0.2, 0.3, 0.7});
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
    std::vector<Word> candidates = those_that_fit({1, 0, -1, HUGE_VAL, -HUGE_VAL});
    candidates.insert(candidates.end(), samples_.begin(), samples_.end());
    const auto test_as_unit = [&](Word unit) {
      return test(statement, 1, [&](Word x, Word, Word) {
        const Word left = semiring_.multiply(unit, x);
        return Sides{same(left, x) ? semiring_.multiply(x, unit) : left, x};
      });
    };
    const auto works = [&](Word unit) { return !test_as_unit(unit).counter_example; };
    if (std::ranges::any_of(candidates, works)) return {statement, std::nullopt};
    return {statement, fmt::format("no value serves; with 1, {}",
                                   *test_as_unit(candidates.front()).counter_example)};
  }

 private:
  std::vector<Word> those_that_fit(std::initializer_list<double> values) const {
    std::vector<Word> words;
    for (const double value : values) {
      if (const auto word = convert_number(value, {semiring_.sum_encoding()}))
        words.push_back(*word);
    }
    return words;
  }

  bool same(Word left, Word right) const {
    if (left == right || !is_float(semiring_.dtype())) return left == right;
    const double x = to_double(left, semiring_.sum_encoding());
    const double y = to_double(right, semiring_.sum_encoding());
    const double scale = std::max({std::fabs(x), std::fabs(y), 1.0});
    return std::isfinite(scale) && std::fabs(x - y) <= tolerance_ * scale;
  }
  std::string show(Word word) const { return format_number(word, semiring_.sum_encoding()); }

  Semiring semiring_;
  double tolerance_;
  std::vector<Word> samples_;
};

Law not_required(Law law) {
  law.required = false;
  return law;
}

}  // namespace

std::vector<Law> test_laws(const Semiring& semiring, const LawOptions& options) {
  const bool is_custom = semiring.custom() != nullptr;
  const Semiring wide =
      is_custom ? semiring : Semiring(semiring.operators(), semiring.sum_encoding().dtype);
  const LawTester tester(wide, options);
  const auto add = [&](Word x, Word y) { return wide.add(x, y); };
  const auto mul = [&](Word x, Word y) { return wide.multiply(x, y); };
  const Word zero = wide.zero();
  // A product that is NaN is skipped by min and max, which makes it as good as zero.
  const auto as_term = [&](Word product) { return is_custom ? product : add(zero, product); };
  return {
      tester.test("ADD is associative", 3,
                  [&](Word x, Word y, Word z) {
                    return Sides{add(add(x, y), z), add(x, add(y, z))};
                  }),
      tester.test("ADD is commutative", 2,
                  [&](Word x, Word y, Word) {
                    return Sides{add(x, y), add(y, x)};
                  }),
      not_required(tester.test("ADD is idempotent", 1,
                               [&](Word x, Word, Word) {
                                 return Sides{add(x, x), x};
                               })),
      tester.test("zero is ADD's identity", 1,
                  [&](Word x, Word, Word) {
                    return Sides{add(zero, x), x};
                  }),
      tester.test("MUL is associative", 3,
                  [&](Word x, Word y, Word z) {
                    return Sides{mul(mul(x, y), z), mul(x, mul(y, z))};
                  }),
      not_required(tester.test("MUL is commutative", 2,
                               [&](Word x, Word y, Word) {
                                 return Sides{mul(x, y), mul(y, x)};
                               })),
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

std::vector<Law> broken_laws(const Semiring& semiring, const LawOptions& options) {
  std::vector<Law> laws = test_laws(semiring, options);
  std::erase_if(laws, [](const Law& law) { return !law.required || !law.counter_example; });
  return laws;
}

}  // namespace systolic
