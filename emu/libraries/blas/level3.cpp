// BLAS level 3, and cuBLAS's extensions of it: routines on matrices.
#include <optional>

#include "emu/libraries/blas/entry_points.h"
#include "emu/libraries/blas/gemm_types.h"
#include "emu/libraries/blas/parameters.h"

namespace warpsan::libraries::blas {
namespace {

// A matrix's parameters. Its size follows from m, n and k.
struct Matrix {
  Data data;
  Index leading_dimension;
  Index batch_stride = 0;
};

struct GemmShape {
  cublasOperation_t transa, transb;
  Index m, n, k;
};

Array sized(const char* name, const Matrix& matrix, cublasOperation_t operation, Index rows, Index columns) {
  return with_batch_stride(operated_matrix(name, matrix.data, operation, rows, columns, matrix.leading_dimension),
                           matrix.batch_stride);
}

void multiply(const Handle& handle, const GemmShape& shape, Data alpha, const Matrix& a, const Matrix& b, Data beta,
              const Matrix& c, std::optional<Index> batch_count) {
  StreamCall call = handle.new_call();
  call.set_workspace(handle.workspace, handle.workspace_bytes);
  if (batch_count) call.set_batch_count(*batch_count);
  submit_product(call, alpha, sized("A", a, shape.transa, shape.m, shape.k),
                 sized("B", b, shape.transb, shape.k, shape.n), beta, sized("C", c, CUBLAS_OP_N, shape.m, shape.n));
}

void multiply_ex(const Handle& handle, const GemmShape& shape, const void* alpha, const Matrix& a, const Matrix& b,
                 const void* beta, const Matrix& c, std::optional<Index> batch_count, cublasComputeType_t compute) {
  const cudaDataType scale = scale_type_of(compute, a.data.type, b.data.type, c.data.type);
  require_supported(scale != CUDA_R_32I || (a.leading_dimension % 4 == 0 && b.leading_dimension % 4 == 0),
                    "in a product of integers, lda and ldb must be multiples of 4");
  multiply(handle, shape, {alpha, scale}, a, b, {beta, scale}, c, batch_count);
}

// The forms in algebra.h apply a matrix from the left. X * A is the transpose of transpose(A) * transpose(X).
Array for_side(cublasSideMode_t side, const Array& array) { return is_left(side) ? array : transposed(array); }

Array square_for_side(cublasSideMode_t side, cublasFillMode_t uplo, Index m, Index n, Data a, Index lda) {
  return full_triangle("A", uplo, is_left(side) ? m : n, a, lda);
}

// An input that may be the output, if it has the same layout.
Array in_place_input(Array input) {
  input.may_be_output = true;
  return input;
}

void solve(const StreamCall& call, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
           cublasDiagType_t diag, Index m, Index n, Data alpha, Data a, Index lda, Data b, Index ldb) {
  const Array triangle = for_side(side, triangular(square_for_side(side, uplo, m, n, a, lda), trans, diag));
  const Array out = for_side(side, general_matrix("B", b, m, n, ldb));
  if (!out.layout.empty()) submit(call, algebra::Solution{call.scalar("alpha", alpha), triangle, out});
}

namespace routines {

using Op = cublasOperation_t;
using Type = cudaDataType;

void gemm(const Handle& handle, Op transa, Op transb, Index m, Index n, Index k, Data alpha, Data a, Index lda, Data b,
          Index ldb, Data beta, Data c, Index ldc) {
  multiply(handle, {transa, transb, m, n, k}, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, std::nullopt);
}
constexpr auto gemm3m = gemm;

void gemmBatched(const Handle& handle, Op transa, Op transb, Index m, Index n, Index k, Data alpha, Data a, Index lda,
                 Data b, Index ldb, Data beta, Data c, Index ldc, Index count) {
  multiply(handle, {transa, transb, m, n, k}, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, count);
}

void gemmStridedBatched(const Handle& handle, Op transa, Op transb, Index m, Index n, Index k, Data alpha, Data a,
                        Index lda, Index stride_a, Data b, Index ldb, Index stride_b, Data beta, Data c, Index ldc,
                        Index stride_c, Index count) {
  multiply(handle, {transa, transb, m, n, k}, alpha, {a, lda, stride_a}, {b, ldb, stride_b}, beta, {c, ldc, stride_c},
           count);
}

// cublasSgemmEx and cublasCgemmEx.
void gemmEx(const Handle& handle, Op transa, Op transb, Index m, Index n, Index k, Data alpha, const void* a,
            Type a_type, Index lda, const void* b, Type b_type, Index ldb, Data beta, void* c, Type c_type, Index ldc) {
  require_supported(scale_type_of(CUBLAS_COMPUTE_32F, a_type, b_type, c_type) == alpha.type,
                    "the matrices and the scalars are not all real or all complex");
  gemm(handle, transa, transb, m, n, k, alpha, {a, a_type}, lda, {b, b_type}, ldb, beta, {c, c_type}, ldc);
}

// On this device every algorithm means the default one.
void GemmEx(const Handle& handle, Op transa, Op transb, Index m, Index n, Index k, const void* alpha, const void* a,
            Type a_type, Index lda, const void* b, Type b_type, Index ldb, const void* beta, void* c, Type c_type,
            Index ldc, cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  multiply_ex(handle, {transa, transb, m, n, k}, alpha, {{a, a_type}, lda}, {{b, b_type}, ldb}, beta,
              {{c, c_type}, ldc}, std::nullopt, compute);
}

void GemmBatchedEx(const Handle& handle, Op transa, Op transb, Index m, Index n, Index k, const void* alpha,
                   const void* const* a, Type a_type, Index lda, const void* const* b, Type b_type, Index ldb,
                   const void* beta, const void* const* c, Type c_type, Index ldc, Index count,
                   cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  multiply_ex(handle, {transa, transb, m, n, k}, alpha, {{a, a_type}, lda}, {{b, b_type}, ldb}, beta,
              {{c, c_type}, ldc}, count, compute);
}

void GemmStridedBatchedEx(const Handle& handle, Op transa, Op transb, Index m, Index n, Index k, const void* alpha,
                          const void* a, Type a_type, Index lda, Index stride_a, const void* b, Type b_type, Index ldb,
                          Index stride_b, const void* beta, void* c, Type c_type, Index ldc, Index stride_c,
                          Index count, cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  multiply_ex(handle, {transa, transb, m, n, k}, alpha, {{a, a_type}, lda, stride_a}, {{b, b_type}, ldb, stride_b},
              beta, {{c, c_type}, ldc, stride_c}, count, compute);
}

// The routines that have a symmetric and a Hermitian form.
template <Symmetry kSymmetry>
struct SelfAdjointMatrix {
  static void mm(const Handle& handle, cublasSideMode_t side, cublasFillMode_t uplo, Index m, Index n, Data alpha,
                 Data a, Index lda, Data b, Index ldb, Data beta, Data c, Index ldc) {
    const Array square = with_symmetry(square_for_side(side, uplo, m, n, a, lda), kSymmetry);
    submit_product(handle.new_call(), alpha, for_side(side, square), for_side(side, general_matrix("B", b, m, n, ldb)),
                   beta, for_side(side, general_matrix("C", c, m, n, ldc)));
  }

  // C = alpha * op(A) * mirror_image(op(B)) + beta * C. With no B, A takes its place.
  static void update(const Handle& handle, cublasFillMode_t uplo, Op trans, Index n, Index k, Data alpha,
                     const Matrix& a, const std::optional<Matrix>& b, Data beta, const Matrix& c,
                     bool adds_mirror_image) {
    const Op other_transpose = kSymmetry == Symmetry::hermitian ? CUBLAS_OP_T : CUBLAS_OP_C;
    api::require(!is_complex(a.data.type) || trans != other_transpose, "trans is the wrong kind of transposition");
    const Array left = sized("A", a, trans, n, k);
    const Array right = mirror_image(b ? sized("B", *b, trans, n, k) : left, kSymmetry);
    const Array out = with_symmetry(full_triangle("C", uplo, n, c.data, c.leading_dimension), kSymmetry);
    if (out.layout.empty()) return;
    const StreamCall call = handle.new_call();
    submit(call, algebra::Product{call.scalar("alpha", alpha), left, right, call.scalar("beta", beta), out,
                                  adds_mirror_image});
  }

  static void rk(const Handle& handle, cublasFillMode_t uplo, Op trans, Index n, Index k, Data alpha, Data a, Index lda,
                 Data beta, Data c, Index ldc) {
    update(handle, uplo, trans, n, k, alpha, {a, lda}, std::nullopt, beta, {c, ldc}, /*adds_mirror_image=*/false);
  }

  template <bool kAddsMirrorImage>
  static void with_b(const Handle& handle, cublasFillMode_t uplo, Op trans, Index n, Index k, Data alpha, Data a,
                     Index lda, Data b, Index ldb, Data beta, Data c, Index ldc) {
    update(handle, uplo, trans, n, k, alpha, {a, lda}, Matrix{b, ldb}, beta, {c, ldc}, kAddsMirrorImage);
  }
  static constexpr auto rkx = with_b<false>, r2k = with_b<true>;
};
using SymmetricMatrix = SelfAdjointMatrix<Symmetry::symmetric>;
using HermitianMatrix = SelfAdjointMatrix<Symmetry::hermitian>;
constexpr auto symm = SymmetricMatrix::mm, hemm = HermitianMatrix::mm;
constexpr auto syrk = SymmetricMatrix::rk, herk = HermitianMatrix::rk;
constexpr auto syrkx = SymmetricMatrix::rkx, herkx = HermitianMatrix::rkx;
constexpr auto syr2k = SymmetricMatrix::r2k, her2k = HermitianMatrix::r2k;

void trmm(const Handle& handle, cublasSideMode_t side, cublasFillMode_t uplo, Op trans, cublasDiagType_t diag, Index m,
          Index n, Data alpha, Data a, Index lda, Data b, Index ldb, Data c, Index ldc) {
  const Array triangle = for_side(side, triangular(square_for_side(side, uplo, m, n, a, lda), trans, diag));
  const Array in = for_side(side, in_place_input(general_matrix("B", b, m, n, ldb)));
  const Array out = for_side(side, general_matrix("C", c, m, n, ldc));
  if (out.layout.empty()) return;
  const StreamCall call = handle.new_call();
  submit(call, algebra::Product{call.scalar("alpha", alpha), triangle, in, constant(0), out});
}

void trsm(const Handle& handle, cublasSideMode_t side, cublasFillMode_t uplo, Op trans, cublasDiagType_t diag, Index m,
          Index n, Data alpha, Data a, Index lda, Data b, Index ldb) {
  solve(handle.new_call(), side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void trsmBatched(const Handle& handle, cublasSideMode_t side, cublasFillMode_t uplo, Op trans, cublasDiagType_t diag,
                 Index m, Index n, Data alpha, Data a, Index lda, Data b, Index ldb, Index count) {
  StreamCall call = handle.new_call();
  call.set_batch_count(count);
  solve(call, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void geam(const Handle& handle, Op transa, Op transb, Index m, Index n, Data alpha, Data a, Index lda, Data beta,
          Data b, Index ldb, Data c, Index ldc) {
  const auto input = [&](const char* name, Data data, Op operation, Index leading_dimension) {
    api::require(data.pointer != c.pointer || (operation == CUBLAS_OP_N && leading_dimension == ldc),
                 "an input that is also C must not be transposed, and must have C's leading dimension");
    return in_place_input(operated_matrix(name, data, operation, m, n, leading_dimension));
  };
  const Array first = input("A", a, transa, lda), second = input("B", b, transb, ldb);
  const Array out = general_matrix("C", c, m, n, ldc);
  if (out.layout.empty()) return;
  const StreamCall call = handle.new_call();
  submit(call, algebra::Sum{call.scalar("alpha", alpha), first, call.scalar("beta", beta), second, out});
}

void dgmm(const Handle& handle, cublasSideMode_t side, Index m, Index n, Data a, Index lda, Data x, Index incx, Data c,
          Index ldc) {
  const Array out = for_side(side, general_matrix("C", c, m, n, ldc));
  submit(handle.new_call(), algebra::Scaling{vector_of("x", x, out.rows(), incx),
                                             for_side(side, in_place_input(general_matrix("A", a, m, n, lda))), out});
}

}  // namespace routines
}  // namespace

extern "C" {
WARPSAN_DEFINE_ROUTINES(WARPSAN_BLAS_LEVEL_3)
WARPSAN_DEFINE_ROUTINES(WARPSAN_BLAS_LEVEL_3_NARROW)
}

}  // namespace warpsan::libraries::blas
