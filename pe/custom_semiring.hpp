#pragma once

// A semiring of your own is one struct. It runs on the SystemC and fast engines.
//
//     struct Fuzzy {
//       using Value = float;
//       static constexpr std::string_view kName = "fuzzy";
//       static constexpr Value kZero = 0;
//       static Value add(Value sum, Value product) { return std::max(sum, product); }
//       static Value multiply(Value a, Value b) { return std::max(a + b - 1, 0.0F); }
//     };
//     const Problem problem(a, b, custom_semiring<Fuzzy>());
//
// The two functions must be pure, as threads call them at once, and must treat every NaN alike.

#include <concepts>
#include <string_view>

#include "pe/semiring.hpp"

namespace systolic {

/// The types in which products are summed.
template <class T>
concept SemiringValue = std::same_as<T, bool> || std::same_as<T, std::int32_t> ||
    std::same_as<T, std::int64_t> || std::same_as<T, float> || std::same_as<T, double>;

template <class S>
concept SemiringDefinition = SemiringValue<typename S::Value> && requires(typename S::Value value) {
  { S::kName } -> std::convertible_to<std::string_view>;
  { S::kZero } -> std::convertible_to<typename S::Value>;
  { S::add(value, value) } -> std::same_as<typename S::Value>;
  { S::multiply(value, value) } -> std::same_as<typename S::Value>;
};

/// A definition with its type erased, so that the engines need not be compiled for it.
struct CustomOperators {
  std::string_view name;
  DType dtype = DType::kFloat64;
  Word zero = 0;
  Word (*multiply)(Word a, Word b, Word unused) = nullptr;
  Word (*add)(Word sum, Word product) = nullptr;
  /// sums[j] takes a[s]·b[s][j], for j below `count` and ascending s below `depth`.
  void (*add_products)(void* sums, const void* a, const void* b, Index b_stride, Index depth,
                       Index count) = nullptr;
};

namespace detail {

template <class S>
struct ErasedSemiring {
  using Value = typename S::Value;
  using Stored = std::conditional_t<std::same_as<Value, bool>, Bool, Value>;

  static Word word(Value value) { return to_word<Stored>(value); }
  static Value value(Word word) { return from_word<Stored>(word); }

  static Word multiply(Word a, Word b, Word /*unused*/) {
    return word(S::multiply(value(a), value(b)));
  }
  static Word add(Word sum, Word product) { return word(S::add(value(sum), value(product))); }

  /// Several terms to a sum at a time, which saves loading and storing it.
  template <Index Terms>
  static void add_terms(Stored* __restrict sums, const Stored* a, const Stored* b, Index b_stride,
                        Index count) {
    for (Index j = 0; j < count; ++j) {
      Value sum = sums[j];
      for (Index s = 0; s < Terms; ++s) sum = S::add(sum, S::multiply(a[s], b[s * b_stride + j]));
      sums[j] = sum;
    }
  }

  static void add_products(void* erased_sums, const void* erased_a, const void* erased_b,
                           Index b_stride, Index depth, Index count) {
    auto* const sums = static_cast<Stored*>(erased_sums);
    const auto* const a = static_cast<const Stored*>(erased_a);
    const auto* const b = static_cast<const Stored*>(erased_b);
    Index s = 0;
    for (; s + 4 <= depth; s += 4) add_terms<4>(sums, a + s, b + s * b_stride, b_stride, count);
    for (; s < depth; ++s) add_terms<1>(sums, a + s, b + s * b_stride, b_stride, count);
    for (Index j = 0; j < count; ++j) sums[j] = canonical(sums[j]);
  }

  static constexpr DType kDType = std::same_as<Value, bool>           ? DType::kBool
                                  : std::same_as<Value, std::int32_t> ? DType::kInt32
                                  : std::same_as<Value, std::int64_t> ? DType::kInt64
                                  : std::same_as<Value, float>        ? DType::kFloat32
                                                                      : DType::kFloat64;
};

}  // namespace detail

/// Throws an InputError unless the name is made of letters, digits and `_`.
template <SemiringDefinition S>
Semiring custom_semiring() {
  using Erased = detail::ErasedSemiring<S>;
  static const CustomOperators operators{S::kName,         Erased::kDType, Erased::word(S::kZero),
                                         Erased::multiply, Erased::add,    Erased::add_products};
  return Semiring(operators);
}

}  // namespace systolic
