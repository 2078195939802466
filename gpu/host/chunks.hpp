#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gpu/host/runtime.hpp"
#include "matrix/matrix.hpp"

namespace systolic::gpu {

/// A rectangle of a matrix.
struct Region {
  Index top = 0;
  Index left = 0;
  Index rows = 0;
  Index cols = 0;
  bool operator==(const Region&) const = default;
};

/// A row-major matrix whose bytes lie in a list of chunks. `Byte` is const for an input.
template <class Byte>
class ChunkedMatrix {
 public:
  /// Throws an InputError, naming the matrix, if the chunks are too small for it.
  ChunkedMatrix(std::string_view name, std::span<const std::span<Byte>> chunks, DType dtype,
                Index rows, Index cols);
  /// One chunk, which holds whole rows.
  ChunkedMatrix(std::span<Byte> bytes, DType dtype, Index cols);

  /// Without empty chunks or spare capacity.
  const std::vector<std::span<Byte>>& used_chunks() const { return chunks_; }
  /// The pieces of memory that hold a region, in order, with neighbours joined.
  std::vector<std::span<Byte>> pieces(Region region) const;

 private:
  std::vector<std::span<Byte>> chunks_;
  std::vector<Index> ends_;  ///< The offset in the matrix at which each chunk ends.
  Index element_bytes_;
  Index cols_;
};

using Source = ChunkedMatrix<const std::byte>;
using Destination = ChunkedMatrix<std::byte>;

inline Source source_of(const Matrix& matrix) {
  return {matrix.bytes(), matrix.dtype(), matrix.cols()};
}
inline Destination destination_of(Matrix& matrix) {
  return {matrix.bytes(), matrix.dtype(), matrix.cols()};
}

/// On the device a region is a dense row-major matrix of its own.
void upload(Runtime& runtime, const Source& source, Region region, cl_mem buffer);
void download(Runtime& runtime, cl_mem buffer, const Destination& destination, Region region);

/// Throws an InputError if a byte of C is also a byte of A or B, or appears twice in C.
void check_no_overlap(const Source& a, const Source& b, const Destination& c);

/// The most bytes that a call may put in one buffer: what the device allows, or `chunk_bytes` if
/// that is less. Throws an InputError if `chunk_bytes` is below `least`.
Index buffer_limit(const Device& device, std::optional<Index> chunk_bytes = {}, Index least = 1);

}  // namespace systolic::gpu
