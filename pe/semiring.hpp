#pragma once

#include <span>
#include <string>
#include <string_view>

#include "matrix/number_parse.hpp"
#include "pe/operators.hpp"

namespace systolic {

/// A semiring before its element type is known.
struct OperatorPair {
  Operator add = Operator::kPlus;
  Operator mul = Operator::kTimes;

  /// Reads `ADD_MUL` or a name such as `tropical`; throws an InputError that lists the choices.
  static OperatorPair parse(std::string_view name);

  /// As `ADD_MUL`.
  std::string name() const;
  bool zero_is_infinite() const { return add == Operator::kMin || add == Operator::kMax; }
  bool add_is_logical() const { return add >= Operator::kOr && add <= Operator::kXor; }
  /// The element type when no file or flag gives one.
  DType default_dtype() const { return add_is_logical() ? DType::kBool : DType::kInt64; }
  bool operator==(const OperatorPair&) const = default;
};

/// A pair that is worth knowing about.
struct KnownSemiring {
  std::string_view alias;  ///< Empty if it goes by `ADD_MUL` alone.
  OperatorPair operators;
  std::string_view use;
};

std::span<const KnownSemiring> known_semirings();

/// The names that can stand for ADD, or for MUL, separated by spaces.
std::string add_operator_names();
std::string mul_operator_names();

struct CustomOperators;  // In pe/custom_semiring.hpp.

/// A pair of operators on one element type, working on register words.
///
///     const Semiring tropical(OperatorPair::parse("tropical"), DType::kInt16);
///     Word sum = tropical.add(tropical.zero(), tropical.multiply(2, 3));  // 5
class Semiring {
 public:
  Semiring(OperatorPair operators, DType dtype);
  /// See `custom_semiring`. The operators must outlive this and its copies.
  explicit Semiring(const CustomOperators& custom);

  /// As `ADD_MUL`, or a custom semiring's own name.
  std::string name() const;
  /// Null unless the operators are a user's own.
  const CustomOperators* custom() const { return custom_; }
  /// Throws an InputError for a custom semiring, so that nothing can mistake it for a pair.
  OperatorPair operators() const;
  DType dtype() const { return dtype_; }
  bool integer_infinities() const { return infinities_; }
  Encoding operand_encoding() const { return {dtype_, infinities_}; }
  Encoding sum_encoding() const { return {accumulator_dtype(dtype_), infinities_}; }
  /// How operands are read from files.
  ValueRules value_rules() const { return {operand_encoding(), operators_.add_is_logical()}; }

  /// ADD's identity, in the accumulator's type and in the operands'.
  Word zero() const { return zero_; }
  Word operand_zero() const { return operand_zero_; }
  /// Whether an operand equals zero; for floats, -0 equals 0.
  bool is_zero_operand(Word operand) const { return (operand & zero_bits_) == operand_zero_; }
  /// The bits of an operand that `is_zero_operand` compares.
  Word zero_bits() const { return zero_bits_; }

  /// Two operands to a product in the accumulator's type.
  Word multiply(Word a, Word b) const { return multiply_(a, b, zero_); }
  Word add(Word sum, Word product) const { return add_(sum, product); }
  /// ADD on two operands, for entries that a file repeats; empty if the sum does not fit one.
  std::optional<Word> add_operands(Word a, Word b) const;

 private:
  void set_operand_zero(Word zero);

  OperatorPair operators_;
  const CustomOperators* custom_ = nullptr;
  DType dtype_;
  bool infinities_ = false;
  Word zero_ = 0;
  Word operand_zero_ = 0;
  Word zero_bits_ = ~Word{0};
  Word (*multiply_)(Word a, Word b, Word zero) = nullptr;
  Word (*add_)(Word sum, Word product) = nullptr;
};

}  // namespace systolic
