// Products, sums and triangular systems.
#include "emu/libraries/algebra/products.h"

#include "emu/libraries/algebra/algebra.h"

namespace warpsan::libraries::algebra {

template <class T>
Dense<T> scaled_product(Operands& operands, const Array& factor, const Array& left, const Array& right) {
  const T value = load_scalar<T>(operands, factor);
  Dense<T> product = Dense<T>::Zero(left.rows(), right.columns());
  if (value == T(0) || left.columns() == 0) return product;
  if (left.banded) {
    const Sparse<T> band = load_band<T>(operands, left);
    product.noalias() += band * load<T>(operands, right);
  } else {
    const Dense<T> dense = load<T>(operands, left);
    product.noalias() += dense * load<T>(operands, right);
  }
  product *= value;
  return product;
}
template Dense<double> scaled_product(Operands&, const Array&, const Array&, const Array&);
template Dense<Complex> scaled_product(Operands&, const Array&, const Array&, const Array&);

namespace {

template <class T>
Dense<T> zeros_like(const Array& array) {
  return Dense<T>::Zero(array.rows(), array.columns());
}

template <class Matrix, class T>
void solve_in_place(const Matrix& triangle, bool lower, Dense<T>& values) {
  if (lower) {
    triangle.template triangularView<Eigen::Lower>().solveInPlace(values);
  } else {
    triangle.template triangularView<Eigen::Upper>().solveInPlace(values);
  }
}

}  // namespace

void compute(const Product& form, Operands& operands) {
  with_type_of(form.out, [&]<class T>(T) {
    Dense<T> result = scaled_product<T>(operands, form.alpha, form.left, form.right);
    const bool hermitian = form.out.symmetry == Array::Symmetry::hermitian;
    if (form.adds_mirror_image) {
      Dense<T> image = result.transpose();
      if (hermitian) image = image.conjugate();
      result += image;
    }
    add_scaled(result, operands, form.beta, form.out);
    for (Index i = 0; hermitian && i < result.rows(); ++i) result(i, i) = std::real(result(i, i));
    store(operands, form.out, result);
  });
}

void compute(const Sum& form, Operands& operands) {
  with_type_of(form.out, [&]<class T>(T) {
    Dense<T> result = zeros_like<T>(form.out);
    add_scaled(result, operands, form.alpha, form.first);
    add_scaled(result, operands, form.beta, form.second);
    store(operands, form.out, result);
  });
}

void compute(const Solution& form, Operands& operands) {
  with_type_of(form.out, [&]<class T>(T) {
    const T alpha = load_scalar<T>(operands, form.alpha);
    if (alpha == T(0)) return store(operands, form.out, zeros_like<T>(form.out));
    Dense<T> result = load<T>(operands, form.out);
    result *= alpha;
    const bool lower = (form.triangle.layout.above <= 0) != form.triangle.transposed;
    if (form.triangle.banded) {
      solve_in_place(load_band<T>(operands, form.triangle), lower, result);
    } else {
      solve_in_place(load<T>(operands, form.triangle), lower, result);
    }
    store(operands, form.out, result);
  });
}

void compute(const Scaling& form, Operands& operands) {
  with_type_of(form.out, [&]<class T>(T) {
    const Dense<T> factors = load<T>(operands, form.factors);
    Dense<T> result = load<T>(operands, form.matrix);
    if (factors.size() == 1) {
      result *= factors(0);
    } else {
      result.array().colwise() *= factors.col(0).array();
    }
    store(operands, form.out, result);
  });
}

}  // namespace warpsan::libraries::algebra
