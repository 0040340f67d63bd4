// The arithmetic behind cuBLAS. BLAS's many routines are a few forms here, because an Array already says how its matrix
// is stored, completed and transposed.
//
// Each form reads its operands into Eigen matrices of double or std::complex<double>, and rounds once as it stores the
// result. So two instances of each serve every element type, and an output may overlap an input without harm to us.
// As in BLAS, a term whose factor is zero is not read.
#pragma once

#include <optional>

#include "emu/libraries/common/operands.h"

namespace warpsan::libraries::algebra {

// out = alpha * left * right + beta * out
struct Product {
  Array alpha, left, right, beta, out;
  // For the updates of rank 2, which add the product's mirror image too, by the symmetry of `out`.
  bool adds_mirror_image = false;
};

// out = alpha * first + beta * second
struct Sum {
  Array alpha, first, beta, second, out;
};

// out = alpha * inverse(triangle) * out
struct Solution {
  Array alpha, triangle, out;
};

// out = diagonal(factors) * matrix. A single factor scales every row, and the matrix is read even if it is zero.
struct Scaling {
  Array factors, matrix, out;
};

// A magnitude is |real| + |imaginary|, and an index counts from 1. An empty vector gives 0.
struct Reduction {
  enum class Kind : std::uint8_t { norm, sum_of_magnitudes, index_of_greatest, index_of_least };
  Kind kind;
  Array x, out;
};

// Apply a Givens rotation to two vectors, and make the one that zeroes b.
struct Rotation {
  Array c, s, x, y;
};
struct RotationSetUp {
  Array a, b, c, s;
};
// The same for the modified rotations of Lawson and others, "Basic Linear Algebra Subprograms for Fortran Usage"
// (1979). `parameters` holds a flag that says which entries of the 2 x 2 matrix are implied, and then its columns.
struct ModifiedRotation {
  Array parameters, x, y;
};
struct ModifiedRotationSetUp {
  Array d1, d2, x1, y1, parameters;
};

// out = activation(alpha * left * right + beta * addend + bias)
struct FusedProduct {
  enum class Activation : std::uint8_t { none, relu, gelu, relu_gradient, gelu_gradient };
  enum class BiasUse : std::uint8_t { none, added, sum_of_out, sum_of_left, sum_of_right };

  Array alpha, left, right, beta, addend, out;
  Activation activation = Activation::none;
  // What an activation saves for its gradient: GELU its input, and ReLU a bit for each element that is not negative.
  std::optional<Array> auxiliary;
  BiasUse bias_use = BiasUse::none;
  Array bias;
};

void compute(const Product& form, Operands& operands);
void compute(const Sum& form, Operands& operands);
void compute(const Solution& form, Operands& operands);
void compute(const Scaling& form, Operands& operands);
void compute(const Reduction& form, Operands& operands);
void compute(const Rotation& form, Operands& operands);
void compute(const RotationSetUp& form, Operands& operands);
void compute(const ModifiedRotation& form, Operands& operands);
void compute(const ModifiedRotationSetUp& form, Operands& operands);
void compute(const FusedProduct& form, Operands& operands);

template <class Form>
Operands::Body body_of(Form form) {
  return [form = std::move(form)](Operands& operands) { compute(form, operands); };
}

}  // namespace warpsan::libraries::algebra
