#include "report/page/matrix_data.hpp"

#include <cmath>

#include "matrix/number_format.hpp"

namespace systolic::page {
namespace {

constexpr Index kMostEntries = 24576;
constexpr Index kLeastSide = 32;

/// `size` positions from `begin`, moved back as far as is needed to stay within `extent`.
Range placed(Index begin, Index size, Index extent) {
  size = std::min(size, extent);
  begin = std::min(begin, extent - size);
  return {begin, begin + size};
}

}  // namespace

Crop choose_crop(const Matrix& matrix, Crop wanted) {
  if (matrix.size() == 0) return {};
  if (matrix.size() <= kMostEntries) return {{0, matrix.rows()}, {0, matrix.cols()}};
  Index rows = std::max<Index>(wanted.rows.size(), 1);
  Index cols = std::max<Index>(wanted.cols.size(), 1);
  // The shorter side is served first, up to a square.
  Index& shorter = rows < cols ? rows : cols;
  Index& longer = rows < cols ? cols : rows;
  shorter = std::min(shorter, static_cast<Index>(std::sqrt(kMostEntries)));
  longer = std::min(std::max(longer, kLeastSide), kMostEntries / shorter);
  // Room that is left over shows some neighbours.
  shorter = std::max(shorter, std::min(kLeastSide, kMostEntries / longer));
  return {placed(wanted.rows.begin, rows, matrix.rows()),
          placed(wanted.cols.begin, cols, matrix.cols())};
}

Json matrix_data(const Matrix& matrix, Encoding encoding, Crop crop, ValueTable& values,
                 bool marks_absent) {
  std::string codes;
  for (Index row = crop.rows.begin; row < crop.rows.end; ++row) {
    for (Index col = crop.cols.begin; col < crop.cols.end; ++col) {
      if (!marks_absent || matrix.present({row, col})) {
        values.append(codes, matrix.word({row, col}), encoding);
      } else {
        ValueTable::append_absent(codes);
      }
    }
  }
  return {{"rows", matrix.rows()},   {"cols", matrix.cols()},      {"top", crop.rows.begin},
          {"left", crop.cols.begin}, {"height", crop.rows.size()}, {"width", crop.cols.size()},
          {"codes", codes}};
}

Json block_means(const Matrix& matrix, Encoding encoding, Index most_blocks) {
  const ArraySize block{ceil_div(matrix.rows(), most_blocks), ceil_div(matrix.cols(), most_blocks)};
  Json means = Json::array();
  for (Index top = 0; top < matrix.rows(); top += block.rows) {
    for (Index left = 0; left < matrix.cols(); left += block.cols) {
      long double sum = 0;
      Index count = 0;
      for (Index row = top; row < std::min(top + block.rows, matrix.rows()); ++row) {
        for (Index col = left; col < std::min(left + block.cols, matrix.cols()); ++col) {
          const double value = to_double(matrix.word({row, col}), encoding);
          if (!std::isfinite(value) || !matrix.present({row, col})) continue;
          sum += value;
          ++count;
        }
      }
      means.push_back(count == 0 ? Json() : Json(static_cast<double>(sum / count)));
    }
  }
  return {{"rows", matrix.rows()},
          {"cols", matrix.cols()},
          {"block", {block.rows, block.cols}},
          {"values", means}};
}

}  // namespace systolic::page
