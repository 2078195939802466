// Odd-even transposition sort on a line: n PEs sort n values in n rounds. In each round a PE swaps
// values with one neighbour, east and west in turn, and the western PE keeps the smaller.

#include <algorithm>
#include <iostream>
#include <systolic/open_array.hpp>
#include <vector>

using namespace systolic;

struct Sorter {
  int value = 0;
  In<int> from_west, from_east;
  Out<int> to_west, to_east;

  Fields fields() {
    return {{"value", value},
            {"from_west", from_west},
            {"from_east", from_east},
            {"to_west", to_west},
            {"to_east", to_east}};
  }

  void step(Index tick, Position at) {
    if (from_east) value = std::min(value, *from_east);
    if (from_west) value = std::max(value, *from_west);
    ((at.col + tick) % 2 == 0 ? to_east : to_west) = value;
  }
};

int main() try {
  std::vector<int> values{9, 8, 0, 7, -3, 7, 5, 2, -6};

  OpenArray<Sorter> array(Space::line(std::ssize(values)));
  for (const Position at : array.space()) array[at].value = values[at.col];
  array.connect(&Sorter::to_east, kEast, &Sorter::from_west);
  array.connect(&Sorter::to_west, kWest, &Sorter::from_east);
  // A PE at the end of the line sits out every other round.
  array.leave_empty(&Sorter::from_west);
  array.leave_empty(&Sorter::from_east);
  array.discard(&Sorter::to_west);
  array.discard(&Sorter::to_east);

  // The first tick only sends.
  while (array.tick() <= std::ssize(values)) {
    array.advance();
    for (const Position at : array.space()) std::cout << array[at].value << ' ';
    std::cout << '\n';
  }

  std::ranges::sort(values);
  const auto value_at = [&](Position at) { return array[at].value; };
  return std::ranges::equal(array.space(), values, {}, value_at) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
