// A product with the steps that cuBLASLt fuses after it: a bias, an activation, and their gradients.
#include <cmath>
#include <numbers>

#include "emu/libraries/algebra/algebra.h"
#include "emu/libraries/algebra/products.h"

namespace warpsan::libraries::algebra {
namespace {

using Activation = FusedProduct::Activation;
using BiasUse = FusedProduct::BiasUse;
using Real = Dense<double>;

// cuBLASLt's GELU is the approximation by tanh of Hendrycks and Gimpel, "Gaussian Error Linear Units" (2016).
constexpr double kGeluScale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi, kGeluCubic = 0.044715;

double gelu_tanh(double x) { return std::tanh(kGeluScale * (x + kGeluCubic * x * x * x)); }
double gelu(double x) { return x * (1 + gelu_tanh(x)) / 2; }
double gelu_slope(double x) {
  const double t = gelu_tanh(x);
  return (1 + t + x * (1 - t * t) * kGeluScale * (1 + 3 * kGeluCubic * x * x)) / 2;
}

// A mask's elements are bytes, each for eight rows of one column, with the first row in the lowest bit.
Real relu_mask(const Real& input) {
  Real mask = Real::Zero((input.rows() + 7) / 8, input.cols());
  for (Index j = 0; j < input.cols(); ++j) {
    for (Index i = 0; i < input.rows(); ++i) mask(i / 8, j) += input(i, j) >= 0 ? 1 << (i % 8) : 0;
  }
  return mask;
}

void apply_mask(const Real& mask, Real& values) {
  for (Index j = 0; j < values.cols(); ++j) {
    for (Index i = 0; i < values.rows(); ++i) {
      if ((static_cast<unsigned>(mask(i / 8, j)) >> (i % 8) & 1) == 0) values(i, j) = 0;
    }
  }
}

void activate(const FusedProduct& form, Operands& operands, Real& values) {
  switch (form.activation) {
    case Activation::none: break;
    case Activation::relu:
      if (form.auxiliary) store(operands, *form.auxiliary, relu_mask(values));
      values = values.cwiseMax(0.0);
      break;
    case Activation::gelu:
      if (form.auxiliary) store(operands, *form.auxiliary, values);
      values = values.unaryExpr(&gelu);
      break;
    case Activation::relu_gradient: apply_mask(load<double>(operands, *form.auxiliary), values); break;
    case Activation::gelu_gradient:
      values.array() *= load<double>(operands, *form.auxiliary).array().unaryExpr(&gelu_slope);
      break;
  }
}

void store_row_sums(Operands& operands, const Array& out, const Real& matrix) {
  store<double>(operands, out, matrix.rowwise().sum());
}

}  // namespace

void compute(const FusedProduct& form, Operands& operands) {
  const auto linear_part = [&]<class T>(T) {
    Dense<T> sum = scaled_product<T>(operands, form.alpha, form.left, form.right);
    add_scaled(sum, operands, form.beta, form.addend);
    return sum;
  };
  if (is_complex(form.out.data.type)) return store(operands, form.out, linear_part(Complex()));

  Real result = linear_part(0.0);
  if (form.bias_use == BiasUse::added) result.colwise() += load<double>(operands, form.bias).col(0);
  activate(form, operands, result);
  if (form.bias_use == BiasUse::sum_of_out) store_row_sums(operands, form.bias, result);
  if (form.bias_use == BiasUse::sum_of_left) store_row_sums(operands, form.bias, load<double>(operands, form.left));
  if (form.bias_use == BiasUse::sum_of_right) {
    store_row_sums(operands, form.bias, load<double>(operands, transposed(form.right)));
  }
  store(operands, form.out, result);
}

}  // namespace warpsan::libraries::algebra
