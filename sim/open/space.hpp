#pragma once

#include <compare>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "matrix/dtype.hpp"

namespace systolic {

/// Where a PE is. Both count from 0, and a line is row 0.
struct Position {
  Index row = 0;
  Index col = 0;

  /// As waveforms and messages name the PE: `pe_<row>_<col>`.
  std::string name() const;
  auto operator<=>(const Position&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A way from a position to a neighbour. A space of your own may name others, with literals.
struct Direction {
  std::string_view name;

  bool operator==(const Direction&) const = default;
};

inline constexpr Direction kNorth{"north"};
inline constexpr Direction kSouth{"south"};
inline constexpr Direction kEast{"east"};
inline constexpr Direction kWest{"west"};
inline constexpr Direction kNorthEast{"north-east"};
inline constexpr Direction kNorthWest{"north-west"};
inline constexpr Direction kSouthEast{"south-east"};
inline constexpr Direction kSouthWest{"south-west"};

/// The places that PEs fill, and which are neighbours. Iterating gives the positions row by row.
///
///     const Space ring({{0, 0}, {0, 1}, {0, 2}}, {kEast},
///                      [](Position at, Direction) { return Position{0, (at.col + 1) % 3}; });
class Space {
 public:
  /// Nothing, or a position outside the space, is the edge.
  using Neighbour = std::function<std::optional<Position>(Position, Direction)>;

  /// A space of your own. Throws an InputError for no position, too many, or one given twice.
  Space(std::vector<Position> positions, std::vector<Direction> directions, Neighbour neighbour);

  /// East and west.
  static Space line(Index length);
  /// North, south, east and west. Rows count southwards and columns eastwards.
  static Space grid(Index rows, Index cols);
  /// A grid whose opposite edges are joined.
  static Space torus(Index rows, Index cols);
  /// A rhombus in which each row lies half a cell west of the one above. East is (0, +1),
  /// south-west (+1, 0) and south-east (+1, +1); west, north-east and north-west lead back.
  static Space hexagonal(Index rows, Index cols);

  auto begin() const { return positions_.begin(); }
  auto end() const { return positions_.end(); }
  Index size() const { return std::ssize(positions_); }
  bool contains(Position at) const;
  /// The place of `at` in the order of iteration. Throws an InputError if it has none.
  Index index_of(Position at) const;

  /// Empty at the edge. Throws an InputError for a direction that the space does not have.
  std::optional<Position> neighbour(Position at, Direction direction) const;
  /// The positions that have no neighbour in that direction.
  std::vector<Position> edge(Direction direction) const;

 private:
  std::vector<Position> positions_;
  std::vector<Direction> directions_;
  Neighbour neighbour_;
};

}  // namespace systolic
