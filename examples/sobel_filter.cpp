// A Sobel edge detector on a 3x3 grid. The image enters once, a pixel a tick. Pixels and the two
// gradients snake through the grid, and the long link between two rows is the line buffer.

#include <array>
#include <cstdlib>
#include <iostream>
#include <systolic/open_array.hpp>
#include <vector>

using namespace systolic;

constexpr Index kWidth = 24;
constexpr Index kHeight = 12;
constexpr Position kLast{2, 2};
// The kernel for the gradient along x; its transpose serves for y.
constexpr std::array<std::array<int, 3>, 3> kKernel{{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}};

struct SobelPe {
  int weight_x = 0;
  int weight_y = 0;
  In<int> pixel_in, gx_in, gy_in;
  Out<int> pixel_out, gx_out, gy_out, strength;

  Fields fields() {
    return {{"pixel_in", pixel_in},   {"gx_in", gx_in},   {"gy_in", gy_in},
            {"pixel_out", pixel_out}, {"gx_out", gx_out}, {"gy_out", gy_out},
            {"strength", strength}};
  }

  void step(Index tick, Position at) {
    pixel_out = pixel_in;
    if (at == Position{0, 0}) {
      // A window starts with its bottom right pixel, if all of it lies within the image.
      const Index pixel = tick - 1;
      if (!pixel_in || pixel / kWidth < 2 || pixel % kWidth < 2) return;
    } else if (!gx_in) {
      return;
    }
    gx_out = gx_in.value_or(0) + weight_x * *pixel_in;
    gy_out = gy_in.value_or(0) + weight_y * *pixel_in;
    if (at == kLast) strength = std::abs(*gx_out) + std::abs(*gy_out);
  }
};

std::vector<int> edges_on_array(const std::vector<int>& image) {
  OpenArray<SobelPe> array(Space::grid(3, 3));
  for (const Position at : array.space()) {
    array[at].weight_x = kKernel[2 - at.row][2 - at.col];
    array[at].weight_y = kKernel[2 - at.col][2 - at.row];
  }

  array.connect(&SobelPe::pixel_out, kEast, &SobelPe::pixel_in, 2);
  array.connect(&SobelPe::gx_out, kEast, &SobelPe::gx_in);
  array.connect(&SobelPe::gy_out, kEast, &SobelPe::gy_in);
  for (const Index row : {0, 1}) {
    const Position end{row, 2};
    const Position next{row + 1, 0};
    array.connect(&SobelPe::pixel_out, end, &SobelPe::pixel_in, next, kWidth - 1);
    array.connect(&SobelPe::gx_out, end, &SobelPe::gx_in, next);
    array.connect(&SobelPe::gy_out, end, &SobelPe::gy_in, next);
  }
  array.feed(&SobelPe::pixel_in, {0, 0}, image);
  for (const auto port : {&SobelPe::gx_in, &SobelPe::gy_in}) array.leave_empty(port);
  for (const auto port : {&SobelPe::pixel_out, &SobelPe::gx_out, &SobelPe::gy_out})
    array.discard(port);
  array.collect(&SobelPe::strength);

  array.run();
  return array.output_values(&SobelPe::strength, kLast);
}

std::vector<int> edges_directly(const std::vector<int>& image) {
  std::vector<int> edges;
  for (Index y = 1; y < kHeight - 1; ++y) {
    for (Index x = 1; x < kWidth - 1; ++x) {
      const auto at = [&](Index dy, Index dx) { return image[(y + dy) * kWidth + x + dx]; };
      const int gx = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
      const int gy = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
      edges.push_back(std::abs(gx) + std::abs(gy));
    }
  }
  return edges;
}

int main() try {
  // A bright ellipse on a faint texture.
  std::vector<int> image;
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const bool inside = (x - 11) * (x - 11) + 4 * (y - 6) * (y - 6) < 60;
      image.push_back((inside ? 200 : 0) + (x * x + 3 * y) % 7);
    }
  }

  const std::vector<int> edges = edges_on_array(image);
  for (Index at = 0; at < std::ssize(edges); ++at) {
    std::cout << (edges[at] > 500 ? '#' : '.') << ((at + 1) % (kWidth - 2) == 0 ? "\n" : "");
  }
  return edges == edges_directly(image) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
