#include "sim/open/space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "sim/systemc/systemc_engine.hpp"

namespace systolic {
namespace {

constexpr Index kMaxPositions = kSystemcLimit.side * kSystemcLimit.side;

struct Move {
  Direction direction;
  Index rows = 0;
  Index cols = 0;
};

std::vector<Move> grid_moves() {
  return {{kNorth, -1, 0}, {kSouth, 1, 0}, {kEast, 0, 1}, {kWest, 0, -1}};
}

Space rectangle(Index rows, Index cols, const std::vector<Move>& moves, bool wraps = false) {
  if (rows < 1 || cols < 1 || rows > kMaxPositions / cols) {
    throw InputError(fmt::format("a space cannot be {}x{}; give it from 1 to {} positions", rows,
                                 cols, kMaxPositions));
  }
  std::vector<Position> positions(rows * cols);
  for (Index at = 0; at < rows * cols; ++at) positions[at] = {at / cols, at % cols};
  std::vector<Direction> directions(moves.size());
  std::ranges::transform(moves, directions.begin(), &Move::direction);
  return {std::move(positions), std::move(directions), [=](Position at, Direction direction) {
            const Move& move = *std::ranges::find(moves, direction, &Move::direction);
            const Position next{at.row + move.rows, at.col + move.cols};
            return wraps ? Position{(next.row + rows) % rows, (next.col + cols) % cols} : next;
          }};
}

}  // namespace

std::string Position::name() const { return fmt::format("pe_{}_{}", row, col); }

Space::Space(std::vector<Position> positions, std::vector<Direction> directions,
             Neighbour neighbour)
    : positions_(std::move(positions)),
      directions_(std::move(directions)),
      neighbour_(std::move(neighbour)) {
  if (size() < 1 || size() > kMaxPositions) {
    throw InputError(fmt::format("a space cannot have {} positions; give it from 1 to {}", size(),
                                 kMaxPositions));
  }
  if (!neighbour_ && !directions_.empty()) {
    throw InputError("the space has directions but no function for its neighbours; give it one");
  }
  std::ranges::sort(positions_);
  if (const auto twice = std::ranges::adjacent_find(positions_); twice != positions_.end()) {
    throw InputError(fmt::format("the space has the position ({}, {}) twice; list each once",
                                 twice->row, twice->col));
  }
  for (const Position at : positions_) {
    if (at.row >= 0 && at.col >= 0) continue;
    throw InputError(fmt::format(
        "the space has the position ({}, {}); count rows and columns from 0", at.row, at.col));
  }
}

Space Space::line(Index length) { return rectangle(1, length, {{kEast, 0, 1}, {kWest, 0, -1}}); }
Space Space::grid(Index rows, Index cols) { return rectangle(rows, cols, grid_moves()); }
Space Space::torus(Index rows, Index cols) { return rectangle(rows, cols, grid_moves(), true); }

Space Space::hexagonal(Index rows, Index cols) {
  return rectangle(rows, cols,
                   {{kEast, 0, 1},
                    {kWest, 0, -1},
                    {kSouthWest, 1, 0},
                    {kNorthEast, -1, 0},
                    {kSouthEast, 1, 1},
                    {kNorthWest, -1, -1}});
}

bool Space::contains(Position at) const { return std::ranges::binary_search(positions_, at); }

Index Space::index_of(Position at) const {
  const auto found = std::ranges::lower_bound(positions_, at);
  if (found != end() && *found == at) return found - begin();
  throw InputError(
      fmt::format("the space has no position ({}, {}); its first is ({}, {}) and its last ({}, {})",
                  at.row, at.col, positions_.front().row, positions_.front().col,
                  positions_.back().row, positions_.back().col));
}

std::optional<Position> Space::neighbour(Position at, Direction direction) const {
  index_of(at);
  if (std::ranges::find(directions_, direction) == directions_.end()) {
    std::vector<std::string_view> names(directions_.size());
    std::ranges::transform(directions_, names.begin(), &Direction::name);
    throw InputError(fmt::format("the space has no direction {}; choose from [{}]",
                                 quote(direction.name), fmt::join(names, " ")));
  }
  const std::optional<Position> next = neighbour_(at, direction);
  return next && contains(*next) ? next : std::nullopt;
}

std::vector<Position> Space::edge(Direction direction) const {
  std::vector<Position> outermost;
  std::ranges::copy_if(positions_, std::back_inserter(outermost),
                       [&](Position at) { return !neighbour(at, direction); });
  return outermost;
}

}  // namespace systolic
