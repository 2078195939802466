#pragma once

#include "report/page/value_table.hpp"

namespace systolic::page {

/// A rectangle of a matrix.
struct Crop {
  Range rows;
  Range cols;
};

/// The whole matrix if a page has room for it; otherwise what fits, starting with `wanted`.
Crop choose_crop(const Matrix& matrix, Crop wanted = {});

/// Unless `marks_absent`, an absent entry shows the value that dense formats write for it.
Json matrix_data(const Matrix& matrix, Encoding encoding, Crop crop, ValueTable& values,
                 bool marks_absent = true);

/// A picture of the whole matrix: the mean of the finite entries in each block, or null.
Json block_means(const Matrix& matrix, Encoding encoding, Index most_blocks);

}  // namespace systolic::page
