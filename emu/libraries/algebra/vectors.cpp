// Reductions and plane rotations.
#include <array>
#include <cmath>

#include "emu/libraries/algebra/algebra.h"
#include "emu/libraries/algebra/matrices.h"

namespace warpsan::libraries::algebra {
namespace {

// `parts` has a column for each element: its real part, and its imaginary part if it has one.
double reduce(Reduction::Kind kind, const Eigen::Map<const Dense<double>>& parts) {
  if (parts.size() == 0) return 0;
  if (kind == Reduction::Kind::norm) return Eigen::Map<const Eigen::VectorXd>(parts.data(), parts.size()).blueNorm();
  const Eigen::RowVectorXd magnitudes = parts.cwiseAbs().colwise().sum();
  if (kind == Reduction::Kind::sum_of_magnitudes) return magnitudes.sum();
  // BLAS wants the first of equal elements, which Eigen does not promise.
  const double* first = magnitudes.data();
  const double* last = first + magnitudes.size();
  const double* found =
      kind == Reduction::Kind::index_of_greatest ? std::max_element(first, last) : std::min_element(first, last);
  return static_cast<double>(found - first + 1);
}

template <class T>
struct TwoByTwo {
  T h11, h21, h12, h22;
};

template <class T>
void rotate(Operands& operands, const TwoByTwo<T>& h, const Array& x, const Array& y) {
  const Dense<T> old_x = load<T>(operands, x);
  const Dense<T> old_y = load<T>(operands, y);
  store<T>(operands, x, h.h11 * old_x + h.h12 * old_y);
  store<T>(operands, y, h.h21 * old_x + h.h22 * old_y);
}

// The flags of a modified rotation.
constexpr double kIdentity = -2, kFullMatrix = -1, kUnitDiagonal = 0, kUnitOffDiagonal = 1;

struct ModifiedGivens {
  double flag;
  TwoByTwo<double> h;
  double d1, d2, x1;
};

// Moves powers of 4096 from a scale factor into its row of the matrix, until the factor is in a safe range.
void rescale(double& d, double& flag, std::initializer_list<double*> row) {
  constexpr double kGamma = 4096, kGammaSquared = kGamma * kGamma;
  while (d != 0 && std::isfinite(d) && (std::abs(d) <= 1 / kGammaSquared || std::abs(d) >= kGammaSquared)) {
    const double factor = std::abs(d) < 1 ? 1 / kGamma : kGamma;
    flag = kFullMatrix;
    d /= factor * factor;
    for (double* entry : row) *entry *= factor;
  }
}

ModifiedGivens modified_givens(double d1, double d2, double x1, double y1) {
  constexpr ModifiedGivens kImpossible{kFullMatrix, {0, 0, 0, 0}, 0, 0, 0};
  if (d1 < 0) return kImpossible;
  if (d2 * y1 == 0) return {kIdentity, {1, 0, 0, 1}, d1, d2, x1};

  ModifiedGivens made{};
  if (std::abs(d1 * x1 * x1) > std::abs(d2 * y1 * y1)) {
    const TwoByTwo<double> h{1, -y1 / x1, d2 * y1 / (d1 * x1), 1};
    const double determinant = 1 - h.h12 * h.h21;
    if (determinant <= 0) return kImpossible;
    made = {kUnitDiagonal, h, d1 / determinant, d2 / determinant, x1 * determinant};
  } else {
    if (d2 < 0) return kImpossible;
    const TwoByTwo<double> h{d1 * x1 / (d2 * y1), -1, 1, x1 / y1};
    const double determinant = 1 + h.h11 * h.h22;
    made = {kUnitOffDiagonal, h, d2 / determinant, d1 / determinant, y1 * determinant};
  }
  rescale(made.d1, made.flag, {&made.h.h11, &made.h.h12, &made.x1});
  rescale(made.d2, made.flag, {&made.h.h21, &made.h.h22});
  return made;
}

void set_up_real_rotation(const RotationSetUp& form, Operands& operands) {
  const auto a = load_scalar<double>(operands, form.a);
  const auto b = load_scalar<double>(operands, form.b);
  const bool a_is_greater = std::abs(a) > std::abs(b);
  const double r = std::copysign(std::hypot(a, b), a_is_greater ? a : b);
  const double c = r != 0 ? a / r : 1;
  const double s = r != 0 ? b / r : 0;
  // One number from which c and s can be recovered.
  const double inverse_c = c != 0 ? 1 / c : 1;
  store_scalar(operands, form.a, r);
  store_scalar(operands, form.b, a_is_greater || r == 0 ? s : inverse_c);
  store_scalar(operands, form.c, c);
  store_scalar(operands, form.s, s);
}

void set_up_complex_rotation(const RotationSetUp& form, Operands& operands) {
  const auto a = load_scalar<Complex>(operands, form.a);
  const auto b = load_scalar<Complex>(operands, form.b);
  const double norm = std::hypot(std::abs(a), std::abs(b));
  const bool has_phase = a != 0.0;
  const Complex phase = has_phase ? a / std::abs(a) : 1;
  store_scalar(operands, form.a, has_phase ? phase * norm : b);
  store_scalar(operands, form.c, has_phase ? std::abs(a) / norm : 0);
  store_scalar(operands, form.s, has_phase ? phase * std::conj(b) / norm : 1);
}

}  // namespace

void compute(const Reduction& form, Operands& operands) {
  with_type_of(form.x, [&]<class T>(T) {
    const Dense<T> x = load<T>(operands, form.x);
    const Index parts = is_complex(form.x.data.type) ? 2 : 1;
    store_scalar(operands, form.out, reduce(form.kind, {reinterpret_cast<const double*>(x.data()), parts, x.size()}));
  });
}

void compute(const Rotation& form, Operands& operands) {
  with_type_of(form.x, [&]<class T>(T) {
    const T c = std::real(load_scalar<T>(operands, form.c));
    const T s = load_scalar<T>(operands, form.s);
    rotate<T>(operands, {c, -Eigen::numext::conj(s), s, c}, form.x, form.y);
  });
}

void compute(const RotationSetUp& form, Operands& operands) {
  (is_complex(form.a.data.type) ? set_up_complex_rotation : set_up_real_rotation)(form, operands);
}

// An entry that the flag implies is not read, since the program need not have written it.
void compute(const ModifiedRotation& form, Operands& operands) {
  const auto entry = [&](Index index) { return load_scalar<double>(operands, element_of(form.parameters, index)); };
  const double flag = entry(0);
  if (flag == kIdentity) return;
  const bool has_diagonal = flag != kUnitDiagonal;
  const bool has_off_diagonal = flag <= kUnitDiagonal;
  const TwoByTwo<double> h{has_diagonal ? entry(1) : 1, has_off_diagonal ? entry(2) : -1,
                           has_off_diagonal ? entry(3) : 1, has_diagonal ? entry(4) : 1};
  rotate(operands, h, form.x, form.y);
}

void compute(const ModifiedRotationSetUp& form, Operands& operands) {
  const auto value = [&](const Array& scalar) { return load_scalar<double>(operands, scalar); };
  const auto [flag, h, d1, d2, x1] = modified_givens(value(form.d1), value(form.d2), value(form.x1), value(form.y1));
  store_scalar(operands, form.d1, d1);
  store_scalar(operands, form.d2, d2);
  store_scalar(operands, form.x1, x1);
  const std::array parameters = {flag, h.h11, h.h21, h.h12, h.h22};
  store<double>(operands, form.parameters, Eigen::Map<const Dense<double>>(parameters.data(), parameters.size(), 1));
}

}  // namespace warpsan::libraries::algebra
