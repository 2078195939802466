#include "pe/semiring.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "matrix/number_format.hpp"
#include "pe/custom_semiring.hpp"

namespace systolic {
namespace {

using enum Operator;

constexpr std::array<KnownSemiring, 12> kKnown{{
    {"arithmetic", {kPlus, kTimes}, "the ordinary matrix product"},
    {"boolean", {kOr, kAnd}, "reachability and breadth-first search"},
    {"tropical", {kMin, kPlus}, "shortest paths"},
    {"", {kMax, kPlus}, "longest paths, schedules and Viterbi decoding"},
    {"gf2", {kXor, kAnd}, "linear codes and parity"},
    {"", {kMax, kMin}, "widest paths"},
    {"", {kMin, kMax}, "minimax paths and spanning trees"},
    {"", {kMax, kTimes}, "most reliable paths"},
    {"", {kMin, kTimes}, "cheapest chains of rates"},
    {"", {kPlus, kPair}, "counting common neighbours and triangles"},
    {"", {kPlus, kSqDiff}, "squared Euclidean distances"},
    {"", {kPlus, kAbsDiff}, "Manhattan distances"},
}};

std::string operator_names(int count) {
  std::vector<std::string_view> names(count);
  for (int op = 0; op < count; ++op) names[op] = operator_name(static_cast<Operator>(op));
  return fmt::format("{}", fmt::join(names, " "));
}

std::optional<Operator> find_operator(std::string_view name, int count) {
  if (name == "lor" || name == "land" || name == "lxor") name.remove_prefix(1);
  for (int op = 0; op < count; ++op) {
    if (operator_name(static_cast<Operator>(op)) == name) return static_cast<Operator>(op);
  }
  return std::nullopt;
}

template <class Op, class T, bool Infinities>
Word multiply_words(Word a, Word b, Word zero) {
  using Wide = Accumulator<T>;
  const Wide left = ops::widen(from_word<T>(a), Infinities);
  const Wide right = ops::widen(from_word<T>(b), Infinities);
  if constexpr (Infinities && ops::Saturates<Op, Wide>) {
    return to_word(Op::saturate(left, right, from_word<Wide>(zero)));
  } else {
    return to_word(Op::apply(left, right));
  }
}

template <class Op, class T>
Word add_words(Word sum, Word product) {
  return to_word(Op::apply(from_word<T>(sum), from_word<T>(product)));
}

}  // namespace

std::span<const KnownSemiring> known_semirings() { return kKnown; }

std::string add_operator_names() { return operator_names(kAddOperatorCount); }
std::string mul_operator_names() { return operator_names(kOperatorCount); }

OperatorPair OperatorPair::parse(std::string_view name) {
  const std::string normal = normalize_name(name);
  std::vector<std::string_view> aliases;
  for (const KnownSemiring& known : kKnown) {
    if (known.alias.empty()) continue;
    if (known.alias == normal) return known.operators;
    aliases.push_back(known.alias);
  }
  for (std::size_t split = 1; split < normal.size(); ++split) {
    const auto add = find_operator(normal.substr(0, split), kAddOperatorCount);
    const auto mul =
        find_operator(normal.substr(split + (normal[split] == '_' ? 1 : 0)), kOperatorCount);
    if (add && mul) return {*add, *mul};
  }
  throw InputError(fmt::format(
      "unknown semiring {}; choose from {}, or a pair such as max_plus, with ADD from [{}] and "
      "MUL from [{}]",
      quote(name), fmt::join(aliases, ", "), add_operator_names(), mul_operator_names()));
}

std::string OperatorPair::name() const {
  return fmt::format("{}_{}", operator_name(add), operator_name(mul));
}

Semiring::Semiring(OperatorPair operators, DType dtype)
    : operators_(operators),
      dtype_(dtype),
      infinities_(is_integer(dtype) && operators.zero_is_infinite()) {
  if (static_cast<int>(operators.add) >= kAddOperatorCount) {
    throw InputError(fmt::format("{} has no identity, so it cannot be ADD; choose from [{}]",
                                 operator_name(operators.add), add_operator_names()));
  }
  visit_dtype(dtype, [&]<class T>(T) {
    using Wide = Accumulator<T>;
    visit_add_operator(operators.add, [&]<class Op>(Op) {
      zero_ = to_word(Op::template kIdentity<Wide>);
      add_ = add_words<Op, Wide>;
    });
    visit_operator(operators.mul, [&]<class Op>(Op) {
      multiply_ = infinities_ ? multiply_words<Op, T, kIsInteger<T>> : multiply_words<Op, T, false>;
    });
  });
  set_operand_zero(convert_number(to_double(zero_, sum_encoding()), value_rules()).value());
}

Semiring::Semiring(const CustomOperators& custom)
    : custom_(&custom),
      dtype_(custom.dtype),
      zero_(custom.zero),
      multiply_(custom.multiply),
      add_(custom.add) {
  // The name goes into waveforms and reports as it is.
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  if (custom.name.empty() || !std::ranges::all_of(custom.name, is_plain)) {
    throw InputError(
        fmt::format("{} cannot name a semiring; use letters, digits and _", quote(custom.name)));
  }
  set_operand_zero(zero_);
}

void Semiring::set_operand_zero(Word zero) {
  operand_zero_ = zero;
  if (is_float(dtype_) && zero == 0) zero_bits_ = ~(Word{1} << (bit_width(dtype_) - 1));
}

std::string Semiring::name() const {
  return custom_ != nullptr ? std::string(custom_->name) : operators_.name();
}

OperatorPair Semiring::operators() const {
  if (custom_ == nullptr) return operators_;
  throw InputError(
      fmt::format("{} is a custom semiring, which the RTL, OpenCL and Eigen do not know; run and "
                  "check it with the systemc and fast engines",
                  custom_->name));
}

std::optional<Word> Semiring::add_operands(Word a, Word b) const {
  const auto widen = [&](Word word) {
    return convert_number(word, operand_encoding(), {sum_encoding()}).value();
  };
  const Word sum = add(widen(a), widen(b));
  if (custom_ == nullptr && is_integer(dtype_) && operators_.add <= kTimes) {
    const double x = to_double(a, operand_encoding());
    const double y = to_double(b, operand_encoding());
    const double exact = operators_.add == kPlus ? x + y : x * y;
    // A wrapped sum is off by at least 2^32, and never by a mere rounding error.
    const double error = std::fabs(exact - to_double(sum, sum_encoding()));
    if (error > 0x1p31) return std::nullopt;
  }
  return convert_number(sum, sum_encoding(), value_rules());
}

}  // namespace systolic
