// Each of cuBLAS's routines, in its S, D, C and Z forms and with each of its modes, against plain loops.
#include "reference.cuh"

cublasHandle_t handle;

// Calls the form for the current type. The prefix or the name may differ between real and complex types.
#define FORMS(s, d, c, z, ...)                        \
  CHECK(type == CUDA_R_32F   ? s(handle, __VA_ARGS__) \
        : type == CUDA_R_64F ? d(handle, __VA_ARGS__) \
        : type == CUDA_C_32F ? c(handle, __VA_ARGS__) \
                             : z(handle, __VA_ARGS__))
#define EITHER(real, complex, ...) FORMS(cublasS##real, cublasD##real, cublasC##complex, cublasZ##complex, __VA_ARGS__)
#define BLAS(routine, ...) EITHER(routine, routine, __VA_ARGS__)
#define REAL(routine, ...) \
  CHECK(type == CUDA_R_32F ? cublasS##routine(handle, __VA_ARGS__) : cublasD##routine(handle, __VA_ARGS__))

constexpr int m = 5, n = 4, k = 3, ld = 7;
constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T, H = CUBLAS_OP_C;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;
constexpr auto kLeft = CUBLAS_SIDE_LEFT, kRight = CUBLAS_SIDE_RIGHT;
Value alpha, beta;

// A vector with the increment 2, or -3.
Placement forwards() {
  return [](int i, int) { return 2 * i; };
}
Placement backwards(int count) {
  return [=](int i, int) { return 3 * (count - 1 - i); };
}

// How many diagonals are stored on each side of the main one.
struct Band {
  int below, above;
  bool has_diagonal = true;

  bool holds(int i, int j) const { return i - j <= below && j - i <= above && (has_diagonal || i != j); }
  Matrix of(const Matrix& a) const {
    return {a.rows, a.columns, [&](int i, int j) { return holds(i, j) ? a(i, j) : i == j ? 1 : 0; }};
  }
  Placement only(Placement placement) const {
    return [=, band = *this](int i, int j) { return band.holds(i, j) ? placement(i, j) : -1; };
  }
  Placement full() const { return only(columns_of(ld)); }
  Placement banded() const {
    return only([above = above](int i, int j) { return j * ld + above + i - j; });
  }
  Placement packed(int order) const {
    if (below == 0) return only([](int i, int j) { return j * (j + 1) / 2 + i; });
    return only([=](int i, int j) { return j * order - j * (j - 1) / 2 + i - j; });
  }
};

Band triangle(cublasFillMode_t uplo, int diagonals, cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT) {
  return {uplo == kLower ? diagonals : 0, uplo == kLower ? 0 : diagonals, diag == CUBLAS_DIAG_NON_UNIT};
}

// Symmetric for T, and Hermitian for H.
Matrix self_adjoint(int order, cublasOperation_t mirror) {
  const Matrix a = sample(order, order);
  return a + op(mirror, a);
}

Matrix invertible(int order) {
  return sample(order, order) + Matrix(order, order, [](int i, int j) { return i == j ? 8 : 0; });
}

void vectors() {
  const Matrix x = sample(n), y = sample(n);
  {
    const Device dx(x, forwards()), dy(y, backwards(n));
    const Scalar result(0);
    EITHER(dot, dotu, n, dx, 2, dy, -3, result);
    result.expect((op(T, x) * y)(0));
    EITHER(dot, dotc, n, dx, 2, dy, -3, result);
    result.expect((op(H, x) * y)(0));
    BLAS(swap, n, dx, 2, dy, -3);
    dx.expect(y);
    dy.expect(x);
    BLAS(axpy_64, n, Scalar(alpha), dx, 2, dy, -3);
    dy.expect(alpha * y + x);
    BLAS(copy, n, dy, -3, dx, 2);
    BLAS(scal, n, Scalar(beta), dx, 2);
    FORMS(cublasSscal, cublasDscal, cublasCsscal, cublasZdscal, n, Scalar(2, real_type()), dx, 2);
    dx.expect(2.0 * beta * (alpha * y + x));
  }
  {
    const Device dx(x, forwards()), dy(y, backwards(n));
    BLAS(rot, n, dx, 2, dy, -3, Scalar(0.5, real_type()), Scalar(alpha));
    dx.expect(0.5 * x + alpha * y);
    dy.expect(0.5 * y + -std::conj(alpha) * x);
  }
  {
    const Device dx(x, forwards()), dy(y, backwards(n));
    FORMS(cublasSrot, cublasDrot, cublasCsrot, cublasZdrot, n, dx, 2, dy, -3, Scalar(0.5, real_type()),
          Scalar(2, real_type()));
    dx.expect(0.5 * x + 2.0 * y);
    dy.expect(0.5 * y + -2.0 * x);
  }
}

void reductions() {
  const Value five = is_complex() ? Value(3, -2) : -5;
  const Value values[] = {2, -1, five, 1, 5};
  const Matrix x(5, 1, [&](int i, int) { return values[i]; });
  const Device dx(x, forwards());
  const Scalar result(0, real_type());
  int index = 0;
  FORMS(cublasSasum, cublasDasum, cublasScasum, cublasDzasum, 5, dx, 2, result);
  result.expect(14);
  FORMS(cublasSnrm2, cublasDnrm2, cublasScnrm2, cublasDznrm2, 5, dx, 2, result);
  result.expect(std::sqrt((op(H, x) * x)(0)));
  FORMS(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax, 5, dx, 2, &index);
  expect(index == 3, "not the first of the greatest");
  int64_t wide_index = -1;
  FORMS(cublasIsamin_64, cublasIdamin_64, cublasIcamin_64, cublasIzamin_64, 5, dx, 2, &wide_index);
  expect(wide_index == 2, "not the first of the least");
  FORMS(cublasIsamax, cublasIdamax, cublasIcamax, cublasIzamax, 0, dx, 2, &index);
  expect(index == 0, "an empty vector has an index");

  // Results and scalars in device memory.
  const Device norm(Matrix(0), 1, real_type());
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  FORMS(cublasSasum, cublasDasum, cublasScasum, cublasDzasum, 5, dx, 2, norm);
  FORMS(cublasSscal, cublasDscal, cublasCsscal, cublasZdscal, 5, norm, dx, 2);
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  dx.expect(14.0 * x);
}

// A rotation must turn the pair that it was made from into (r, 0), and keep its length.
void rotations() {
  for (const Value b : {Value(1), Value(-4), 3.0 * beta}) {
    const Scalar r(alpha), z(b), c(0, real_type()), s(0);
    BLAS(rotg, r, z, c, s);
    r.expect(c[0] * alpha + s[0] * b);
    expect(is_near(c[0] * b - std::conj(s[0]) * alpha, 0, type), "b is not zeroed");
    expect(is_near(std::norm(r[0]), std::norm(alpha) + std::norm(b), type), "the length has changed");
    if (!is_complex()) z.expect(std::abs(alpha) > std::abs(b) ? s[0] : 1.0 / c[0]);
  }
  if (is_complex()) return;
  struct Case {
    double d1, d2, x, y, flag;
  };
  for (const Case each : {Case{2, 1, 3, 1, 0}, Case{1, 2, 1, 3, 1}, Case{1, 2, 1, 0, -2}, Case{1e9, 1, 2, 1, -1}}) {
    const Scalar d1(each.d1), d2(each.d2), x1(each.x), param(sample(5));
    REAL(rotmg, d1, d2, x1, Scalar(each.y), param);
    param.expect(each.flag);
    expect(is_near(d1[0] * x1[0] * x1[0], each.d1 * each.x * each.x + each.d2 * each.y * each.y, type),
           "the length has changed");
    const Device x(Matrix(each.x), 1), y(Matrix(each.y), 1);
    REAL(rotm, 1, x, 1, y, 1, param);
    x.expect(x1[0]);
    y.expect(Matrix(0));
  }
}

void general_matrix_and_vectors() {
  const Band band{2, 1};
  const Matrix a = sample(m, n), other = sample(m, n);
  const Device da(a, ld), dother(other, ld), dband(a, band.banded()), both(beside(a, other), ld);
  for (const auto trans : {N, T, H}) {
    const int rows = trans == N ? m : n;
    const Matrix x = sample(m + n - rows), y = sample(rows);
    const Matrix want = alpha * (op(trans, a) * x) + beta * y, want_other = alpha * (op(trans, other) * x) + beta * y;
    const Device dx(x, backwards(x.rows)), dy(y, forwards()), dz(y, forwards());
    BLAS(gemv, trans, m, n, Scalar(alpha), da, ld, dx, -3, Scalar(beta), dy, 2);
    dy.expect(want);
    BLAS(gbmv, trans, m, n, 2, 1, Scalar(alpha), dband, ld, dx, -3, Scalar(beta), dz, 2);
    dz.expect(alpha * (op(trans, band.of(a)) * x) + beta * y);

    const Device dense(x, ld), first(y, ld), second(y, ld), strided(beside(y, y), ld);
    BLAS(gemvBatched, trans, m, n, Scalar(alpha), Pointers(da, dother), ld, Pointers(dense, dense), 1, Scalar(beta),
         Pointers(first, second), 1, 2);
    first.expect(want);
    second.expect(want_other);
    BLAS(gemvStridedBatched, trans, m, n, Scalar(alpha), both, ld, n * ld, dense, 1, 0, Scalar(beta), strided, 1, ld,
         2);
    strided.expect(beside(want, want_other));
  }
  const Matrix x = sample(m), y = sample(n);
  const Device dx(x, forwards()), dy(y, backwards(n));
  EITHER(ger, geru, m, n, Scalar(alpha), dx, 2, dy, -3, da, ld);
  da.expect(a + alpha * (x * op(T, y)));
  EITHER(ger, gerc, m, n, Scalar(alpha), dx, 2, dy, -3, dother, ld);
  dother.expect(other + alpha * (x * op(H, y)));
}

void self_adjoint_matrix_and_vectors(cublasFillMode_t uplo) {
  const Band half = triangle(uplo, n);
  const Matrix a = self_adjoint(n, H), s = self_adjoint(n, T), x = sample(n), y = sample(n);
  const Device da(a, half.full()), ds(s, half.full()), packed(a, half.packed(n)), band(a, triangle(uplo, 1).banded());
  const Device dx(x, backwards(n)), dy(y, forwards()), out(y, forwards());
  Matrix want = y;
  const auto expect_product = [&](const Matrix& by) { out.expect(want = alpha * (by * x) + beta * want); };
  BLAS(symv, uplo, n, Scalar(alpha), ds, ld, dx, -3, Scalar(beta), out, 2);
  expect_product(s);
  EITHER(symv, hemv, uplo, n, Scalar(alpha), da, ld, dx, -3, Scalar(beta), out, 2);
  expect_product(a);
  EITHER(spmv, hpmv, uplo, n, Scalar(alpha), packed, dx, -3, Scalar(beta), out, 2);
  expect_product(a);
  EITHER(sbmv, hbmv, uplo, n, 1, Scalar(alpha), band, ld, dx, -3, Scalar(beta), out, 2);
  expect_product(Band{1, 1}.of(a));

  BLAS(syr, uplo, n, Scalar(alpha), dx, -3, ds, ld);
  BLAS(syr2, uplo, n, Scalar(beta), dx, -3, dy, 2, ds, ld);
  ds.expect(s + alpha * (x * op(T, x)) + beta * (x * op(T, y) + y * op(T, x)));
  const Matrix updated = a + 2.0 * (x * op(H, x)) + beta * (x * op(H, y)) + std::conj(beta) * (y * op(H, x));
  EITHER(syr, her, uplo, n, Scalar(2, real_type()), dx, -3, da, ld);
  EITHER(syr2, her2, uplo, n, Scalar(beta), dx, -3, dy, 2, da, ld);
  da.expect(updated);
  EITHER(spr, hpr, uplo, n, Scalar(2, real_type()), dx, -3, packed);
  EITHER(spr2, hpr2, uplo, n, Scalar(beta), dx, -3, dy, 2, packed);
  packed.expect(updated);
}

// Each solution undoes the product before it.
void triangular_matrices(cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag) {
  const Band half = triangle(uplo, n, diag), narrow = triangle(uplo, 1, diag);
  const Matrix a = invertible(n), x = sample(n), t = op(trans, half.of(a));
  const Device da(a, half.full()), packed(a, half.packed(n)), band(a, narrow.banded()), dx(x, backwards(n));
  BLAS(trmv, uplo, trans, diag, n, da, ld, dx, -3);
  dx.expect(t * x);
  BLAS(tpsv, uplo, trans, diag, n, packed, dx, -3);
  BLAS(tpmv, uplo, trans, diag, n, packed, dx, -3);
  dx.expect(t * x);
  BLAS(trsv, uplo, trans, diag, n, da, ld, dx, -3);
  BLAS(tbmv, uplo, trans, diag, n, 1, band, ld, dx, -3);
  dx.expect(op(trans, narrow.of(a)) * x);
  BLAS(tbsv, uplo, trans, diag, n, 1, band, ld, dx, -3);
  dx.expect(x);

  for (const auto side : {kLeft, kRight}) {
    const Matrix b = side == kLeft ? sample(n, k) : sample(k, n), product = side == kLeft ? t * b : b * t;
    const Device db(b, ld), dc(b, m), first(product, ld), second(2.0 * product, ld);
    BLAS(trmm, side, uplo, trans, diag, b.rows, b.columns, Scalar(alpha), da, ld, db, ld, dc, m);
    dc.expect(alpha * product);
    BLAS(trmm, side, uplo, trans, diag, b.rows, b.columns, Scalar(1), da, ld, db, ld, db, ld);
    BLAS(trsm, side, uplo, trans, diag, b.rows, b.columns, Scalar(beta), da, ld, db, ld);
    db.expect(beta * b);
    BLAS(trsmBatched, side, uplo, trans, diag, b.rows, b.columns, Scalar(beta), Pointers(da, da), ld,
         Pointers(first, second), ld, 2);
    first.expect(beta * b);
    second.expect(2.0 * beta * b);
  }
}

void general_matrices(cublasOperation_t transa, cublasOperation_t transb) {
  const Matrix a = sample(m, k), b = sample(k, n), other = sample(k, n), c = sample(m, n);
  const Matrix want = alpha * (a * b) + beta * c, want_other = alpha * (a * other) + beta * c;
  const Device da(op(transa, a), ld), db(op(transb, b), ld), dother(op(transb, other), ld), dc(c, ld);
  BLAS(gemm, transa, transb, m, n, k, Scalar(alpha), da, ld, db, ld, Scalar(beta), dc, ld);
  dc.expect(want);
  EITHER(gemm_64, gemm3m, transa, transb, m, n, k, Scalar(alpha), da, ld, db, ld, Scalar(0), dc, ld);
  BLAS(gemm, transa, transb, m, n, 0, Scalar(alpha), da, ld, db, ld, Scalar(beta), dc, ld);
  dc.expect(alpha * beta * (a * b));

  const Device first(c, ld), second(c, ld), strided(beside(c, c), ld),
      both(beside(op(transb, b), op(transb, other)), ld);
  BLAS(gemmBatched, transa, transb, m, n, k, Scalar(alpha), Pointers(da, da), ld, Pointers(db, dother), ld,
       Scalar(beta), Pointers(first, second), ld, 2);
  first.expect(want);
  second.expect(want_other);
  BLAS(gemmStridedBatched, transa, transb, m, n, k, Scalar(alpha), da, ld, 0, both, ld, ld * op(transb, b).columns,
       Scalar(beta), strided, ld, ld * n, 2);
  strided.expect(beside(want, want_other));

  BLAS(geam, transa, transb, m, n, Scalar(alpha), Device(op(transa, c), ld), ld, Scalar(beta),
       Device(op(transb, want), m), m, dc, ld);
  dc.expect(alpha * c + beta * want);
}

void diagonal_matrices() {
  const Matrix a = sample(m, n), x = sample(m);
  const Device da(a, ld), dc(a, m), dx(x, forwards());
  BLAS(dgmm, kRight, m, n, da, ld, dx, 2, dc, m);
  dc.expect({m, n, [&](int i, int j) { return a(i, j) * x(j); }});
  BLAS(dgmm, kLeft, m, n, da, ld, dx, 2, da, ld);
  da.expect({m, n, [&](int i, int j) { return a(i, j) * x(i); }});
}

void self_adjoint_matrices(cublasFillMode_t uplo) {
  const Placement half = triangle(uplo, n).full();
  const Matrix s = self_adjoint(n, T), h = self_adjoint(n, H);
  for (const auto side : {kLeft, kRight}) {
    const Matrix b = side == kLeft ? sample(n, k) : sample(k, n), c = sample(b.rows, b.columns);
    const Device db(b, ld), dc(c, ld), dd(c, ld);
    BLAS(symm, side, uplo, b.rows, b.columns, Scalar(alpha), Device(s, half), ld, db, ld, Scalar(beta), dc, ld);
    dc.expect(alpha * (side == kLeft ? s * b : b * s) + beta * c);
    EITHER(symm, hemm, side, uplo, b.rows, b.columns, Scalar(alpha), Device(h, half), ld, db, ld, Scalar(beta), dd, ld);
    dd.expect(alpha * (side == kLeft ? h * b : b * h) + beta * c);
  }
  const Matrix a = sample(n, k), b = sample(n, k);
  const Scalar one(1), two(2, real_type());
  for (const auto trans : {N, T}) {
    const Device da(op(trans, a), ld), db(op(trans, b), ld), doubled(op(trans, 2.0 * a), ld), dc(s, half);
    BLAS(syrk, uplo, trans, n, k, Scalar(alpha), da, ld, Scalar(beta), dc, ld);
    BLAS(syr2k, uplo, trans, n, k, Scalar(beta), da, ld, db, ld, one, dc, ld);
    BLAS(syrkx, uplo, trans, n, k, one, da, ld, doubled, ld, one, dc, ld);
    dc.expect((alpha + 2.0) * (a * op(T, a)) + beta * (s + a * op(T, b) + b * op(T, a)));
  }
  for (const auto trans : {N, H}) {
    const Device da(op(trans, a), ld), db(op(trans, b), ld), doubled(op(trans, 2.0 * a), ld), dc(h, half);
    EITHER(syrk, herk, uplo, trans, n, k, two, da, ld, two, dc, ld);
    EITHER(syr2k, her2k, uplo, trans, n, k, Scalar(beta), da, ld, db, ld, one, dc, ld);
    EITHER(syrkx, herkx, uplo, trans, n, k, one, da, ld, doubled, ld, one, dc, ld);
    dc.expect(4.0 * (a * op(H, a)) + 2.0 * h + beta * (a * op(H, b)) + std::conj(beta) * (b * op(H, a)));
  }
}

void transfers() {
  const Matrix a = sample(m, n);
  const Scalar host(a), back(0.0 * a);
  const int size = host.bytes.size() / (m * n);
  const Device matrix(0.0 * a, ld), vector(sample(n), forwards());
  CHECK(cublasSetMatrix(m, n, size, host, m, matrix, ld));
  matrix.expect(a);
  CHECK(cublasGetMatrixAsync(m, n, size, matrix, ld, back, m, nullptr));
  cudaStreamSynchronize(nullptr);
  expect(back.bytes == host.bytes, "the matrix did not come back");
  CHECK(cublasSetVector(n, size, host, m, vector, 2));
  vector.expect({n, 1, [&](int i, int) { return a(0, i); }});
  CHECK(cublasGetVector(n, size, vector, 2, back, 1));
  expect(back[n - 1] == a(0, n - 1), "the vector did not come back");
}

int main() {
  CHECK(cublasCreate(&handle));
  for (const cudaDataType each : {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}) {
    type = each;
    alpha = {2, is_complex() ? -1.0 : 0};
    beta = {-1, is_complex() ? 2.0 : 0};
    vectors();
    reductions();
    rotations();
    general_matrix_and_vectors();
    diagonal_matrices();
    transfers();
    for (const auto transa : {N, T, H}) {
      for (const auto transb : {N, T, H}) general_matrices(transa, transb);
    }
    for (const auto uplo : {kLower, kUpper}) {
      self_adjoint_matrix_and_vectors(uplo);
      self_adjoint_matrices(uplo);
      for (const auto trans : {N, T, H}) {
        for (const auto diag : {CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT}) triangular_matrices(uplo, trans, diag);
      }
    }
  }
  CHECK(cublasDestroy(handle));
  return failures != 0;
}
