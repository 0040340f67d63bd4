#include "emu/libraries/algebra/matrices.h"

#include <cmath>
#include <cstring>
#include <type_traits>
#include <vector>

#include "emu/support/assertion.h"

namespace warpsan::libraries::algebra {
namespace {

// Calls `visit` with a value of the C++ type that holds a real `type`.
template <class Visit>
void with_storage_type(cudaDataType type, Visit visit) {
  switch (type) {
    case CUDA_R_8I: return visit(std::int8_t{0});
    case CUDA_R_8U: return visit(std::uint8_t{0});
    case CUDA_R_32I: return visit(std::int32_t{0});
    case CUDA_R_64I: return visit(std::int64_t{0});
    case CUDA_R_16F: return visit(Eigen::half());
    case CUDA_R_16BF: return visit(Eigen::bfloat16());
    case CUDA_R_32F: return visit(0.0F);
    default: WARPSAN_CHECK(type == CUDA_R_64F); return visit(0.0);
  }
}

// An 8-bit integer saturates. A wider integer is an accumulator, which wraps.
template <class Stored>
Stored rounded(double value) {
  if constexpr (std::is_same_v<Stored, std::int8_t>) {
    return static_cast<Stored>(std::lrint(std::clamp(value, -128.0, 127.0)));
  } else if constexpr (std::is_integral_v<Stored>) {
    return static_cast<Stored>(std::llrint(value));
  } else {
    return static_cast<Stored>(value);
  }
}

// One column of an operand, and the same elements in a matrix of ours. Each has its own step.
struct Strip {
  std::uintptr_t address;
  std::ptrdiff_t byte_step;
  Index count;
  Index matrix_step;  // in doubles
};

void decode_parts(cudaDataType type, const Strip& strip, double* to) {
  with_storage_type(type, [&](auto stored) {
    for (Index i = 0; i < strip.count; ++i) {
      std::memcpy(static_cast<void*>(&stored), reinterpret_cast<const void*>(strip.address + i * strip.byte_step),
                  sizeof stored);
      to[i * strip.matrix_step] = static_cast<double>(stored);
    }
  });
}

void encode_parts(cudaDataType type, const Strip& strip, const double* from) {
  with_storage_type(type, [&](auto stored) {
    for (Index i = 0; i < strip.count; ++i) {
      stored = rounded<decltype(stored)>(from[i * strip.matrix_step]);
      std::memcpy(reinterpret_cast<void*>(strip.address + i * strip.byte_step), &stored, sizeof stored);
    }
  });
}

// Converts a column's real parts, and then any imaginary ones. `values` is its first element in our matrix.
template <class T>
void convert_column(const emu::Operand& operand, cudaDataType type, const emu::Layout::Column& column, T* values,
                    Index step) {
  constexpr Index kParts = std::is_same_v<const T, const Complex> ? 2 : 1;
  WARPSAN_CHECK(kParts == 2 || !is_complex(type));
  const auto byte_step = static_cast<std::ptrdiff_t>(operand.layout.row_step * operand.element_size);
  for (Index part = 0; part < (is_complex(type) ? 2 : 1); ++part) {
    const Strip strip{operand.address(column.offset) + part * operand.element_size / 2, byte_step, column.count,
                      step * kParts};
    if constexpr (std::is_const_v<T>) {
      encode_parts(real_type(type), strip, reinterpret_cast<const double*>(values) + part);
    } else {
      decode_parts(real_type(type), strip, reinterpret_cast<double*>(values) + part);
    }
  }
}

// `matrix` is column-major, and has the array's rows and columns after any transposition.
template <class T>
void convert_matrix(const emu::Operand& operand, const Array& array, T* matrix) {
  if (operand.layout.empty()) return;
  const Index row_step = array.transposed ? array.rows() : 1;
  const Index column_step = array.transposed ? 1 : array.rows();
  for (Index j = 0; j < operand.layout.columns; ++j) {
    const emu::Layout::Column column = operand.layout.column(j);
    if (column.count == 0) continue;
    convert_column(operand, array.data.type, column, matrix + column.first_row * row_step + j * column_step, row_step);
  }
}

// The element across the diagonal from `value`.
template <class T>
T mirrored(const Array& array, T value) {
  return array.symmetry == Array::Symmetry::hermitian ? Eigen::numext::conj(value) : value;
}

// The diagonal of a Hermitian matrix is real, whatever is stored there.
template <class T>
T on_diagonal(const Array& array, T value) {
  return array.symmetry == Array::Symmetry::hermitian ? T(std::real(value)) : value;
}

}  // namespace

template <class T>
Dense<T> load(Operands& operands, const Array& array) {
  const emu::Operand operand = operands.read(array);
  Dense<T> matrix = Dense<T>::Zero(array.rows(), array.columns());
  convert_matrix(operand, array, matrix.data());
  if (array.symmetry != Array::Symmetry::none) {
    // One of each pair is still zero.
    for (Index j = 0; j < matrix.cols(); ++j) {
      matrix(j, j) = on_diagonal(array, matrix(j, j));
      for (Index i = 0; i < j; ++i) {
        matrix(i, j) += mirrored(array, matrix(j, i));
        matrix(j, i) = mirrored(array, matrix(i, j));
      }
    }
  }
  if (array.unit_diagonal) matrix.diagonal().setOnes();
  if (array.conjugated) matrix = matrix.conjugate();
  return matrix;
}

template <class T>
Sparse<T> load_band(Operands& operands, const Array& array) {
  const emu::Operand operand = operands.read(array);
  std::vector<Eigen::Triplet<T, Index>> entries;
  const auto add = [&](Index i, Index j, T value) {
    if (array.transposed) std::swap(i, j);
    entries.emplace_back(i, j, array.conjugated ? Eigen::numext::conj(value) : value);
  };
  for (Index j = 0; j < operand.layout.columns; ++j) {
    const emu::Layout::Column column = operand.layout.column(j);
    std::vector<T> values(column.count);
    if (column.count != 0) convert_column(operand, array.data.type, column, values.data(), 1);
    for (Index i = column.first_row; const T& value : values) {
      add(i, j, i == j ? on_diagonal(array, value) : value);
      if (i != j && array.symmetry != Array::Symmetry::none) add(j, i, mirrored(array, value));
      ++i;
    }
    if (array.unit_diagonal) add(j, j, 1);
  }
  Sparse<T> matrix(array.rows(), array.columns());
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

template <class T>
void store(Operands& operands, const Array& out, const Dense<T>& values) {
  WARPSAN_CHECK(values.rows() == out.rows() && values.cols() == out.columns() && !out.conjugated);
  convert_matrix(operands.output(out), out, values.data());
}

template Dense<double> load(Operands&, const Array&);
template Dense<Complex> load(Operands&, const Array&);
template Sparse<double> load_band(Operands&, const Array&);
template Sparse<Complex> load_band(Operands&, const Array&);
template void store(Operands&, const Array&, const Dense<double>&);
template void store(Operands&, const Array&, const Dense<Complex>&);

}  // namespace warpsan::libraries::algebra
