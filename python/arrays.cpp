#include "python/arrays.hpp"

#include <fmt/format.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <algorithm>

#include "base/error.hpp"
#include "matrix/number_format.hpp"

namespace systolic::python {
namespace {

/// The buffer protocol gives strides in bytes, so it also takes a field of a packed record array.
std::shared_ptr<const Py_buffer> buffer_of(nb::handle array) {
  auto buffer = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(array.ptr(), buffer.get(), PyBUF_STRIDES) != 0) throw nb::python_error();
  return {buffer.release(), [](Py_buffer* held) {
            const nb::gil_scoped_acquire gil;
            PyBuffer_Release(held);
            delete held;
          }};
}

nb::dlpack::dtype numpy_type(DType dtype) {
  using Code = nb::dlpack::dtype_code;
  const Code code = is_float(dtype) ? Code::Float : is_integer(dtype) ? Code::Int : Code::Bool;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * byte_size(dtype)), 1};
}

Matrix widened(const Matrix& halves) {
  Matrix floats(DType::kFloat32, halves.rows(), halves.cols());
  std::ranges::transform(halves.values<BFloat16>(), floats.values<float>().begin(),
                         [](BFloat16 value) { return static_cast<float>(value); });
  return floats;
}

/// Below this size a value is exact as a double, within the type's range, and no infinity.
double ordinary_limit(DType dtype) {
  if (!is_integer(dtype)) return std::numeric_limits<float>::max();
  return std::ldexp(1.0, std::min(bit_width(dtype) - 1, 53)) - 1;
}

template <class From>
void load_reals(const std::byte* from, Index step, std::span<double> reals) {
  for (Index index = 0; index < std::ssize(reals); ++index) {
    From value;
    std::memcpy(&value, from + index * step, sizeof(From));
    if constexpr (kIsHalf<From>) {
      reals[index] = static_cast<float>(value);
    } else {
      reals[index] = static_cast<double>(kIsBool<From> ? static_cast<From>(value != 0) : value);
    }
  }
}

/// Whether a cast is all that an ordinary value needs.
template <class To>
bool cast_real(double real, const ValueRules& rules, To& to) {
  if constexpr (kIsHalf<To>) {
    return false;
  } else {
    to = kIsBool<To> ? static_cast<To>(real != 0) : static_cast<To>(real);
    return std::is_floating_point_v<To> || static_cast<double>(to) == real ||
           (kIsBool<To> && rules.nonzero_is_true);
  }
}

}  // namespace

ArrayFile::ArrayFile(nb::handle operand)
    : name_(nb::cast<std::string>(operand[0])),
      values_(buffer_of(operand[1])),
      dtype_(kDTypeNames.parse(nb::cast<std::string>(operand[2]))),
      rows_(nb::cast<Index>(operand[3])),
      cols_(nb::cast<Index>(operand[4])),
      places_(operand[5].is_none() ? nullptr : buffer_of(operand[5])) {}

/// A `bool` array that is a view of other bytes may hold more than 0 and 1.
bool ArrayFile::holds_as_is(DType dtype) const {
  if (places_ || dtype != dtype_) return false;
  if (dtype != DType::kBool) return true;
  if (PyBuffer_IsContiguous(values_.get(), 'A') == 0) return false;
  Word bits = 0;
  Index done = 0;
  const auto* const bytes = static_cast<const Bool*>(values_->buf);
  for (Word eight = 0; done + 8 <= values_->len; done += 8, bits |= eight) {
    std::memcpy(&eight, bytes + done, 8);
  }
  for (; done < values_->len; ++done) bits |= bytes[done];
  return (bits & ~Word{0x0101010101010101}) == 0;
}

const std::byte* ArrayFile::address(Index row, Index col) const {
  return static_cast<const std::byte*>(values_->buf) + row * values_->strides[0] +
         col * values_->strides[1];
}

Word ArrayFile::converted(const std::byte* value, Element at, const ReadRules& rules) const {
  Word stored = 0;
  std::memcpy(&stored, value, values_->itemsize);
  if (dtype_ == DType::kBool) stored = stored != 0 ? 1 : 0;
  const auto word = convert_number(stored, {dtype_, rules.extremes_are_infinite}, rules.values);
  if (word) return *word;
  throw InputError(fmt::format("{}: row {}, column {}: {}", name_, at.row, at.col,
                               explain_refusal(format_number(stored, {dtype_}), rules.values)));
}

void ArrayFile::copy_dense(Matrix& matrix) const {
  visit_dtype(dtype_, [&]<class T>(T) {
    // In bands, so that the scattered reads of a transposed array stay in the cache.
    const Index band = std::abs(values_->strides[1]) <= std::abs(values_->strides[0]) ? cols_ : 16;
    const Index step = values_->strides[1];
    for (Index first = 0; first < cols_; first += band) {
      const Index count = std::min(band, cols_ - first);
      for (Index row = 0; row < rows_; ++row) {
        const std::byte* const from = address(row, first);
        T* const to = &matrix.values<T>()[row * cols_ + first];
        for (Index col = 0; col < count; ++col) std::memcpy(to + col, from + col * step, sizeof(T));
      }
    }
  });
}

/// Ordinary values take a cast. Only the others need `convert_number`, which is ten times slower.
void ArrayFile::convert_dense(Matrix& matrix, const ReadRules& rules) const {
  constexpr Index kPiece = 1024;
  const double limit = std::min(ordinary_limit(dtype_), ordinary_limit(matrix.dtype()));
  std::array<double, kPiece> reals{};
  for (Index row = 0; row < rows_; ++row) {
    for (Index first = 0; first < cols_; first += kPiece) {
      const std::span piece(reals.data(), std::min(kPiece, cols_ - first));
      visit_dtype(dtype_, [&]<class From>(From) {
        load_reals<From>(address(row, first), values_->strides[1], piece);
      });
      visit_dtype(matrix.dtype(), [&]<class To>(To) {
        To* const to = &matrix.values<To>()[row * cols_ + first];
        for (Index index = 0; index < std::ssize(piece); ++index) {
          const double real = piece[index];
          if (std::abs(real) < limit && cast_real(real, rules.values, to[index])) continue;
          const Element at{row, first + index};
          to[index] = from_word<To>(converted(address(at.row, at.col), at, rules));
        }
      });
    }
  }
}

Matrix ArrayFile::read(const ReadRules& rules) {
  const DType dtype = rules.values.encoding.dtype;
  check_matrix_size(name_, rows_, cols_, dtype);
  Matrix matrix(dtype, rows_, cols_);
  if (holds_as_is(dtype)) {
    copy_dense(matrix);
  } else if (places_) {
    matrix.clear_presence();
    const std::span places(static_cast<const Index*>(places_->buf), places_->shape[0]);
    for (Index entry = 0; entry < std::ssize(places); ++entry) {
      if (places[entry] < 0 || places[entry] >= matrix.size()) {
        throw InputError(fmt::format("{} has an entry outside its shape; build it again", name_));
      }
      const Element at{places[entry] / cols_, places[entry] % cols_};
      matrix.set_word(at, converted(address(0, entry), at, rules));
      matrix.set_present(at, true);
    }
  } else {
    convert_dense(matrix, rules);
  }
  return matrix;
}

Sides ArrayFile::checked_sides(DType dtype) const {
  check_matrix_size(name_, rows_, cols_, dtype);
  return {rows_, cols_};
}

std::shared_ptr<const Matrix> ArrayFile::copy(const Semiring& semiring) {
  return std::make_shared<const Matrix>(
      read({.values = semiring.value_rules(),
            .extremes_are_infinite = semiring.operators().zero_is_infinite()}));
}

std::shared_ptr<const Matrix> ArrayFile::share(const Semiring& semiring) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(values_->buf) % values_->itemsize == 0;
  if (!is_aligned || PyBuffer_IsContiguous(values_.get(), 'C') == 0 ||
      !holds_as_is(semiring.dtype())) {
    return copy(semiring);
  }
  check_matrix_size(name_, rows_, cols_, dtype_);
  return Matrix::borrow(dtype_, rows_, cols_, {values_, values_->buf});
}

nb::object to_numpy(Matrix matrix) {
  auto kept = std::make_unique<Matrix>(matrix.dtype() == DType::kBFloat16 ? widened(matrix)
                                                                          : std::move(matrix));
  const nb::capsule owner(kept.get(),
                          [](void* held) noexcept { delete static_cast<Matrix*>(held); });
  Matrix& values = *kept.release();
  const auto rows = static_cast<std::size_t>(values.rows());
  const auto cols = static_cast<std::size_t>(values.cols());
  return nb::cast(nb::ndarray<nb::numpy>(values.bytes().data(), {rows, cols}, owner, {},
                                         numpy_type(values.dtype())));
}

void add_values(nb::dict& outcome, Matrix matrix, bool integer_infinities) {
  outcome["present"] = matrix.has_absent_entries() ? to_numpy(presence_of(matrix)) : nb::none();
  outcome["values"] = to_numpy(std::move(matrix));
  outcome["integer_infinities"] = integer_infinities;
}

}  // namespace systolic::python
