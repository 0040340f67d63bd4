// Moves operands into and out of Eigen's matrices. T is double or Complex.
#pragma once

#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <complex>

#include "emu/libraries/common/operands.h"

namespace warpsan::libraries::algebra {

using Complex = std::complex<double>;

template <class T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
template <class T>
using Sparse = Eigen::SparseMatrix<T, Eigen::ColMajor, Index>;

template <class T>
Dense<T> load(Operands& operands, const Array& array);
template <class T>
Sparse<T> load_band(Operands& operands, const Array& array);
// Writes only the elements that `out` stores.
template <class T>
void store(Operands& operands, const Array& out, const Dense<T>& values);

template <class T>
T load_scalar(Operands& operands, const Array& array) {
  return load<T>(operands, array)(0, 0);
}

template <class T>
void store_scalar(Operands& operands, const Array& out, T value) {
  store<T>(operands, out, Dense<T>::Constant(1, 1, value));
}

// Calls `compute` with a value of the type in which an array's elements are held.
template <class Compute>
void with_type_of(const Array& array, Compute compute) {
  is_complex(array.data.type) ? compute(Complex()) : compute(double());
}

}  // namespace warpsan::libraries::algebra
