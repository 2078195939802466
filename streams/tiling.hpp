#pragma once

#include <array>
#include <string>
#include <string_view>

#include "streams/hardware.hpp"

namespace systolic {

enum class Dimension : std::uint8_t { kM, kK, kN };
inline constexpr std::array kDimensions{Dimension::kM, Dimension::kK, Dimension::kN};

enum class MatrixRole : std::uint8_t { kA, kB, kC };
inline constexpr std::array kMatrixRoles{MatrixRole::kA, MatrixRole::kB, MatrixRole::kC};
inline constexpr EnumNames<MatrixRole, 3> kMatrixRoleNames{"matrix", {"a", "b", "c"}};

/// A value for each of the three dimensions, or each of the three matrices.
template <class Key, class Value>
struct Triple {
  std::array<Value, 3> values{};

  constexpr Value& operator[](Key key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Key key) const { return values[static_cast<std::size_t>(key)]; }
  bool operator==(const Triple&) const = default;
};
template <class Value>
using ByDimension = Triple<Dimension, Value>;
template <class Value>
using ByMatrix = Triple<MatrixRole, Value>;

inline ByDimension<Index> sides_of(Shape shape) { return {{shape.m, shape.k, shape.n}}; }

/// The dimensions that a dataflow lays along the array's rows, its columns and the stream.
struct ArrayDimensions {
  Dimension row;
  Dimension col;
  Dimension step;
};
constexpr ArrayDimensions array_dimensions(Dataflow dataflow) {
  using enum Dimension;
  if (dataflow == Dataflow::kWeightStationary) return {kK, kN, kM};
  if (dataflow == Dataflow::kInputStationary) return {kK, kM, kN};
  return {kM, kN, kK};
}

/// How a product is cut into tiles, in which order they run, and what stays on chip.
///
///     Tiling::parse("m=256,k=128,n=256,order=mnk,keep=a")
struct Tiling {
  static constexpr Index kWhole = Index{1} << 60;

  ByDimension<Index> tile = {{kWhole, kWhole, kWhole}};
  /// The loops over tiles, outermost first. Each runs upwards, so sums keep their order.
  std::array<Dimension, 3> order = {Dimension::kM, Dimension::kN, Dimension::kK};
  /// A kept tile stays until its last use. Any other leaves when the next one takes its place.
  ByMatrix<bool> keeps = {};
  /// A convolution's A lies in DRAM unrolled, so its tiles are small, and repeat the input.
  bool unrolls = false;

  /// Throws an InputError that shows the form.
  static Tiling parse(std::string_view text);
  /// What `parse` takes back.
  std::string text() const;

  /// With no tile larger than the product, and the tiles along the stream evened out.
  Tiling fitted(Shape shape, Dataflow dataflow) const;

  bool operator==(const Tiling&) const = default;
};

}  // namespace systolic
