// BLAS level 2: routines on a matrix and vectors.
#include <optional>

#include "emu/libraries/blas/entry_points.h"
#include "emu/libraries/blas/parameters.h"

namespace warpsan::libraries::blas {
namespace {

// A vector's parameters. Its length follows from the matrix.
struct Vector {
  Data data;
  Index increment;
  Index batch_stride = 0;
};

Array sized(const char* name, const Vector& vector, Index count) {
  return strided_vector(name, vector.data, count, vector.increment);
}

// y = alpha * A * x + beta * y. Unlike in gemm, an empty matrix leaves y as it is.
void multiply_vector(const Handle& handle, Data alpha, const Array& a, const Vector& x, Data beta, const Vector& y,
                     std::optional<Index> batch_count = std::nullopt) {
  StreamCall call = handle.new_call();
  if (batch_count) call.set_batch_count(*batch_count);
  // Here cuBLAS accepts an increment of 0.
  const Array in = with_batch_stride(vector_of("x", x.data, a.columns(), x.increment), x.batch_stride);
  const Array out = with_batch_stride(vector_of("y", y.data, a.rows(), y.increment), y.batch_stride);
  if (!a.layout.empty()) submit_product(call, alpha, a, in, beta, out);
}

// A += alpha * x * row
void add_outer_product(const Handle& handle, Data alpha, const Array& x, const Array& row, const Array& a,
                       bool adds_mirror_image = false) {
  if (a.layout.empty()) return;
  const StreamCall call = handle.new_call();
  submit(call, algebra::Product{call.scalar("alpha", alpha), x, row, constant(1), a, adds_mirror_image});
}

void update_rank_1(const Handle& handle, Data alpha, const Vector& x, const Array& a) {
  const Array column = sized("x", x, a.rows());
  add_outer_product(handle, alpha, column, mirror_image(column, a.symmetry), a);
}

void update_rank_2(const Handle& handle, Data alpha, const Vector& x, const Vector& y, const Array& a) {
  add_outer_product(handle, alpha, sized("x", x, a.rows()), mirror_image(sized("y", y, a.rows()), a.symmetry), a,
                    /*adds_mirror_image=*/true);
}

// x = A * x, and x = inverse(A) * x.
void multiply_in_place(const Handle& handle, const Array& a, const Vector& x) {
  const Array out = sized("x", x, a.rows());
  submit(handle.new_call(), algebra::Product{constant(1), a, out, constant(0), out});
}
void solve_in_place(const Handle& handle, const Array& a, const Vector& x) {
  submit(handle.new_call(), algebra::Solution{constant(1), a, sized("x", x, a.rows())});
}

namespace routines {

void gemv(const Handle& handle, cublasOperation_t trans, Index m, Index n, Data alpha, Data a, Index lda, Data x,
          Index incx, Data beta, Data y, Index incy) {
  multiply_vector(handle, alpha, operated(general_matrix("A", a, m, n, lda), trans), {x, incx}, beta, {y, incy});
}

void gemvStridedBatched(const Handle& handle, cublasOperation_t trans, Index m, Index n, Data alpha, Data a, Index lda,
                        Index stride_a, Data x, Index incx, Index stride_x, Data beta, Data y, Index incy,
                        Index stride_y, Index count) {
  const Array matrix = with_batch_stride(operated(general_matrix("A", a, m, n, lda), trans), stride_a);
  multiply_vector(handle, alpha, matrix, {x, incx, stride_x}, beta, {y, incy, stride_y}, count);
}

void gemvBatched(const Handle& handle, cublasOperation_t trans, Index m, Index n, Data alpha, Data a, Index lda, Data x,
                 Index incx, Data beta, Data y, Index incy, Index count) {
  gemvStridedBatched(handle, trans, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, count);
}

void gbmv(const Handle& handle, cublasOperation_t trans, Index m, Index n, Index kl, Index ku, Data alpha, Data a,
          Index lda, Data x, Index incx, Data beta, Data y, Index incy) {
  multiply_vector(handle, alpha, operated(band_matrix(a, m, n, kl, ku, lda), trans), {x, incx}, beta, {y, incy});
}

// The routines that have a symmetric and a Hermitian form, each for full, band and packed storage.
template <Symmetry kSymmetry>
struct SelfAdjoint {
  static Array full(cublasFillMode_t uplo, Index n, Data a, Index lda) {
    return with_symmetry(full_triangle("A", uplo, n, a, lda), kSymmetry);
  }
  static Array packed(cublasFillMode_t uplo, Index n, Data a) {
    return with_symmetry(packed_triangle(uplo, n, a), kSymmetry);
  }

  static void full_mv(const Handle& handle, cublasFillMode_t uplo, Index n, Data alpha, Data a, Index lda, Data x,
                      Index incx, Data beta, Data y, Index incy) {
    multiply_vector(handle, alpha, full(uplo, n, a, lda), {x, incx}, beta, {y, incy});
  }
  static void band_mv(const Handle& handle, cublasFillMode_t uplo, Index n, Index k, Data alpha, Data a, Index lda,
                      Data x, Index incx, Data beta, Data y, Index incy) {
    const Array band = with_symmetry(band_triangle(uplo, n, k, a, lda), kSymmetry);
    multiply_vector(handle, alpha, band, {x, incx}, beta, {y, incy});
  }
  static void packed_mv(const Handle& handle, cublasFillMode_t uplo, Index n, Data alpha, Data a, Data x, Index incx,
                        Data beta, Data y, Index incy) {
    multiply_vector(handle, alpha, packed(uplo, n, a), {x, incx}, beta, {y, incy});
  }

  static void full_r(const Handle& handle, cublasFillMode_t uplo, Index n, Data alpha, Data x, Index incx, Data a,
                     Index lda) {
    update_rank_1(handle, alpha, {x, incx}, full(uplo, n, a, lda));
  }
  static void packed_r(const Handle& handle, cublasFillMode_t uplo, Index n, Data alpha, Data x, Index incx, Data a) {
    update_rank_1(handle, alpha, {x, incx}, packed(uplo, n, a));
  }
  static void full_r2(const Handle& handle, cublasFillMode_t uplo, Index n, Data alpha, Data x, Index incx, Data y,
                      Index incy, Data a, Index lda) {
    update_rank_2(handle, alpha, {x, incx}, {y, incy}, full(uplo, n, a, lda));
  }
  static void packed_r2(const Handle& handle, cublasFillMode_t uplo, Index n, Data alpha, Data x, Index incx, Data y,
                        Index incy, Data a) {
    update_rank_2(handle, alpha, {x, incx}, {y, incy}, packed(uplo, n, a));
  }

  static void outer(const Handle& handle, Index m, Index n, Data alpha, Data x, Index incx, Data y, Index incy, Data a,
                    Index lda) {
    add_outer_product(handle, alpha, strided_vector("x", x, m, incx),
                      mirror_image(strided_vector("y", y, n, incy), kSymmetry), general_matrix("A", a, m, n, lda));
  }
};
using Symmetric = SelfAdjoint<Symmetry::symmetric>;
using Hermitian = SelfAdjoint<Symmetry::hermitian>;
constexpr auto symv = Symmetric::full_mv, hemv = Hermitian::full_mv;
constexpr auto sbmv = Symmetric::band_mv, hbmv = Hermitian::band_mv;
constexpr auto spmv = Symmetric::packed_mv, hpmv = Hermitian::packed_mv;
constexpr auto syr = Symmetric::full_r, her = Hermitian::full_r;
constexpr auto spr = Symmetric::packed_r, hpr = Hermitian::packed_r;
constexpr auto syr2 = Symmetric::full_r2, her2 = Hermitian::full_r2;
constexpr auto spr2 = Symmetric::packed_r2, hpr2 = Hermitian::packed_r2;
constexpr auto ger = Symmetric::outer, geru = Symmetric::outer, gerc = Hermitian::outer;

// The routines on a triangular matrix, which either multiply by it or solve with it.
template <auto kApply>
struct Triangular {
  static void full(const Handle& handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, Index n,
                   Data a, Index lda, Data x, Index incx) {
    kApply(handle, triangular(full_triangle("A", uplo, n, a, lda), trans, diag), {x, incx});
  }
  static void band(const Handle& handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, Index n,
                   Index k, Data a, Index lda, Data x, Index incx) {
    kApply(handle, triangular(band_triangle(uplo, n, k, a, lda), trans, diag), {x, incx});
  }
  static void packed(const Handle& handle, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,
                     Index n, Data a, Data x, Index incx) {
    kApply(handle, triangular(packed_triangle(uplo, n, a), trans, diag), {x, incx});
  }
};
constexpr auto trmv = Triangular<multiply_in_place>::full, trsv = Triangular<solve_in_place>::full;
constexpr auto tbmv = Triangular<multiply_in_place>::band, tbsv = Triangular<solve_in_place>::band;
constexpr auto tpmv = Triangular<multiply_in_place>::packed, tpsv = Triangular<solve_in_place>::packed;

}  // namespace routines
}  // namespace

extern "C" {
WARPSAN_DEFINE_ROUTINES(WARPSAN_BLAS_LEVEL_2)
WARPSAN_DEFINE_ROUTINES(WARPSAN_BLAS_LEVEL_2_NARROW)
}

}  // namespace warpsan::libraries::blas
