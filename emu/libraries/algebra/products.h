// The terms that several forms are made of. Neither reads its matrices if its factor is zero.
#pragma once

#include "emu/libraries/algebra/matrices.h"

namespace warpsan::libraries::algebra {

// factor * left * right. This is most of the code that Eigen makes for us.
template <class T>
Dense<T> scaled_product(Operands& operands, const Array& factor, const Array& left, const Array& right);

// sum += factor * term
template <class T>
void add_scaled(Dense<T>& sum, Operands& operands, const Array& factor, const Array& term) {
  const T value = load_scalar<T>(operands, factor);
  if (value != T(0)) sum += value * load<T>(operands, term);
}

}  // namespace warpsan::libraries::algebra
