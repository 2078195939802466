#include "sim/memory/storage.hpp"

#include <fmt/format.h>

#include <limits>

#include "sim/clocked/result_buffer.hpp"

namespace systolic::clocked_memory {
namespace {

Element element_at(const Matrix& matrix, Index index) {
  return {index / matrix.cols(), index % matrix.cols()};
}

/// The input that `unrolled` was made from, with zeros where no filter touches it.
Matrix rolled_up(const Convolution& convolution, const Matrix& unrolled) {
  Matrix input(unrolled.dtype(), convolution.input_pixels(), convolution.channels);
  for (Index index = 0; index < unrolled.size(); ++index) {
    const Element at = element_at(unrolled, index);
    if (const auto place = convolution.input_index(at.row, at.col)) {
      input.set_word(element_at(input, *place), unrolled.word(at));
    }
  }
  return input;
}

}  // namespace

void Scratchpad::grow_to(Index address) {
  if (address < 0 || address >= capacity_) {
    throw RunError(
        fmt::format("a command uses element {} of a scratchpad of {}", address, capacity_));
  }
  cells_.resize(address + 1);
}

ByMatrix<Scratchpad> make_scratchpads(const MemorySystem& memory, DType dtype) {
  constexpr Index kAny = std::numeric_limits<Index>::max();
  const auto [a, b, c] = memory.sram_bytes.value_or(Scratchpads{kAny, kAny, kAny});
  return {{{{a / byte_size(dtype), memory.sram_banks},
            {b / byte_size(dtype), memory.sram_banks},
            {c / byte_size(accumulator_dtype(dtype)), std::nullopt}}}};
}

DramContents::DramContents(Problem problem, const ProductWork& work, const TileProgram& commands)
    : problem_(std::move(problem)), result_(problem_.blank_result()) {
  if (work.has_windows()) input_ = rolled_up(*work.convolution, problem_.a());
  for (const MatrixRole role : kMatrixRoles) addresses_[role] = commands.dram_address(role);
}

const Matrix& DramContents::matrix(MatrixRole role) const {
  if (role == MatrixRole::kA) return input_ ? *input_ : problem_.a();
  return role == MatrixRole::kB ? problem_.b() : result_;
}

std::pair<MatrixRole, Index> DramContents::decode(const Burst& burst) const {
  for (const MatrixRole role : kMatrixRoles) {
    const Index offset = burst.address() - addresses_[role];
    const Index first = offset / byte_size(matrix(role).dtype());
    const bool is_allowed = role == MatrixRole::kC || !burst.transfer().is_store;
    if (is_allowed && offset >= 0 && first + burst.elements.size() <= matrix(role).size()) {
      return {role, first};
    }
  }
  throw RunError(fmt::format("a command uses DRAM at {}, where it has no matrix", burst.address()));
}

void DramContents::read(Burst& burst) const {
  const auto [role, first] = decode(burst);
  const Matrix& source = matrix(role);
  for (Index index = 0; index < burst.elements.size(); ++index) {
    const Element at = element_at(source, first + index);
    burst.values.at(index) = source.word(at);
    burst.present[index] = source.present(at);
  }
}

void DramContents::write(const Burst& burst) {
  const Index first = decode(burst).second;
  for (Index index = 0; index < burst.elements.size(); ++index) {
    store_sum(result_, element_at(result_, first + index), burst.values.at(index),
              burst.present[index]);
  }
}

}  // namespace systolic::clocked_memory
