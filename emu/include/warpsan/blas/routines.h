// cuBLAS's routines, as tables from which cublas_api.h declares them and the runtime defines them.
//
// A row is X(W, version, prefix, routine, parameters after the handle...), and its function's symbol is
// prefix##routine##version##W. Each table is expanded twice: with W empty and I as int, and with W as _64 and I as
// int64_t. In the tables that serve several types, P is the prefix, T the element and R its real part.
#pragma once

// clang-format off

// Level 1: vectors.
#define WARPSAN_BLAS_1_ALL(X, W, I, P, T, R) \
  X(W, _v2, P, axpy, I n, const T* alpha, const T* x, I incx, T* y, I incy) \
  X(W, _v2, P, copy, I n, const T* x, I incx, T* y, I incy) \
  X(W, _v2, P, swap, I n, T* x, I incx, T* y, I incy) \
  X(W, _v2, P, scal, I n, const T* alpha, T* x, I incx) \
  X(W, _v2, P, rot, I n, T* x, I incx, T* y, I incy, const R* c, const T* s)

#define WARPSAN_BLAS_1_REAL(X, W, I, P, T) \
  X(W, _v2, P, dot, I n, const T* x, I incx, const T* y, I incy, T* result) \
  X(W, _v2, P, rotm, I n, T* x, I incx, T* y, I incy, const T* param)

#define WARPSAN_BLAS_1_COMPLEX(X, W, I, P, T) \
  X(W, _v2, P, dotu, I n, const T* x, I incx, const T* y, I incy, T* result) \
  X(W, _v2, P, dotc, I n, const T* x, I incx, const T* y, I incy, T* result)

#define WARPSAN_BLAS_1_BY_REAL(X, W, I, P, T, R) \
  X(W, _v2, P, scal, I n, const R* alpha, T* x, I incx) \
  X(W, _v2, P, rot, I n, T* x, I incx, T* y, I incy, const R* c, const R* s)

#define WARPSAN_BLAS_1_REDUCTIONS(X, W, I, P, T, R, INDEX_PREFIX) \
  X(W, _v2, P, nrm2, I n, const T* x, I incx, R* result) \
  X(W, _v2, P, asum, I n, const T* x, I incx, R* result) \
  X(W, _v2, INDEX_PREFIX, amax, I n, const T* x, I incx, I* result) \
  X(W, _v2, INDEX_PREFIX, amin, I n, const T* x, I incx, I* result)

#define WARPSAN_BLAS_LEVEL_1(X, W, I) \
  WARPSAN_BLAS_1_ALL(X, W, I, cublasS, float, float) \
  WARPSAN_BLAS_1_ALL(X, W, I, cublasD, double, double) \
  WARPSAN_BLAS_1_ALL(X, W, I, cublasC, cuComplex, float) \
  WARPSAN_BLAS_1_ALL(X, W, I, cublasZ, cuDoubleComplex, double) \
  WARPSAN_BLAS_1_REAL(X, W, I, cublasS, float) \
  WARPSAN_BLAS_1_REAL(X, W, I, cublasD, double) \
  WARPSAN_BLAS_1_COMPLEX(X, W, I, cublasC, cuComplex) \
  WARPSAN_BLAS_1_COMPLEX(X, W, I, cublasZ, cuDoubleComplex) \
  WARPSAN_BLAS_1_BY_REAL(X, W, I, cublasCs, cuComplex, float) \
  WARPSAN_BLAS_1_BY_REAL(X, W, I, cublasZd, cuDoubleComplex, double) \
  WARPSAN_BLAS_1_REDUCTIONS(X, W, I, cublasS, float, float, cublasIs) \
  WARPSAN_BLAS_1_REDUCTIONS(X, W, I, cublasD, double, double, cublasId) \
  WARPSAN_BLAS_1_REDUCTIONS(X, W, I, cublasSc, cuComplex, float, cublasIc) \
  WARPSAN_BLAS_1_REDUCTIONS(X, W, I, cublasDz, cuDoubleComplex, double, cublasIz) \
  X(W, , cublas, AxpyEx, I n, const void* alpha, cudaDataType alphaType, const void* x, cudaDataType xType, I incx, \
    void* y, cudaDataType yType, I incy, cudaDataType executionType) \
  X(W, , cublas, CopyEx, I n, const void* x, cudaDataType xType, I incx, void* y, cudaDataType yType, I incy) \
  X(W, , cublas, SwapEx, I n, void* x, cudaDataType xType, I incx, void* y, cudaDataType yType, I incy) \
  X(W, , cublas, ScalEx, I n, const void* alpha, cudaDataType alphaType, void* x, cudaDataType xType, I incx, \
    cudaDataType executionType) \
  X(W, , cublas, RotEx, I n, void* x, cudaDataType xType, I incx, void* y, cudaDataType yType, I incy, const void* c, \
    const void* s, cudaDataType csType, cudaDataType executionType) \
  X(W, , cublas, DotEx, I n, const void* x, cudaDataType xType, I incx, const void* y, cudaDataType yType, I incy, \
    void* result, cudaDataType resultType, cudaDataType executionType) \
  X(W, , cublas, DotcEx, I n, const void* x, cudaDataType xType, I incx, const void* y, cudaDataType yType, I incy, \
    void* result, cudaDataType resultType, cudaDataType executionType) \
  X(W, , cublas, Nrm2Ex, I n, const void* x, cudaDataType xType, I incx, void* result, cudaDataType resultType, \
    cudaDataType executionType) \
  X(W, , cublas, AsumEx, I n, const void* x, cudaDataType xType, I incx, void* result, cudaDataType resultType, \
    cudaDataType executionType) \
  X(W, , cublas, IamaxEx, I n, const void* x, cudaDataType xType, I incx, I* result) \
  X(W, , cublas, IaminEx, I n, const void* x, cudaDataType xType, I incx, I* result)

// These have no integer parameter, and so no _64 form.
#define WARPSAN_BLAS_ROTATIONS(X) \
  X(, _v2, cublasS, rotg, float* a, float* b, float* c, float* s) \
  X(, _v2, cublasD, rotg, double* a, double* b, double* c, double* s) \
  X(, _v2, cublasC, rotg, cuComplex* a, cuComplex* b, float* c, cuComplex* s) \
  X(, _v2, cublasZ, rotg, cuDoubleComplex* a, cuDoubleComplex* b, double* c, cuDoubleComplex* s) \
  X(, _v2, cublasS, rotmg, float* d1, float* d2, float* x1, const float* y1, float* param) \
  X(, _v2, cublasD, rotmg, double* d1, double* d2, double* x1, const double* y1, double* param)

// Level 2: a matrix and vectors. TI is the type of the inputs, TO of the output and TS of the scalars.
#define WARPSAN_BLAS_2_BATCHED(X, W, I, P, TI, TO, TS) \
  X(W, , P, gemvBatched, cublasOperation_t trans, I m, I n, const TS* alpha, const TI* const Aarray[], I lda, \
    const TI* const xarray[], I incx, const TS* beta, TO* const yarray[], I incy, I batchCount) \
  X(W, , P, gemvStridedBatched, cublasOperation_t trans, I m, I n, const TS* alpha, const TI* A, I lda, \
    long long strideA, const TI* x, I incx, long long stridex, const TS* beta, TO* y, I incy, long long stridey, \
    I batchCount)

#define WARPSAN_BLAS_2_ALL(X, W, I, P, T) \
  X(W, _v2, P, gemv, cublasOperation_t trans, I m, I n, const T* alpha, const T* A, I lda, const T* x, I incx, \
    const T* beta, T* y, I incy) \
  X(W, _v2, P, gbmv, cublasOperation_t trans, I m, I n, I kl, I ku, const T* alpha, const T* A, I lda, const T* x, \
    I incx, const T* beta, T* y, I incy) \
  X(W, _v2, P, symv, cublasFillMode_t uplo, I n, const T* alpha, const T* A, I lda, const T* x, I incx, \
    const T* beta, T* y, I incy) \
  X(W, _v2, P, syr, cublasFillMode_t uplo, I n, const T* alpha, const T* x, I incx, T* A, I lda) \
  X(W, _v2, P, syr2, cublasFillMode_t uplo, I n, const T* alpha, const T* x, I incx, const T* y, I incy, T* A, \
    I lda) \
  X(W, _v2, P, trmv, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, I n, const T* A, I lda, \
    T* x, I incx) \
  X(W, _v2, P, tbmv, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, I n, I k, const T* A, \
    I lda, T* x, I incx) \
  X(W, _v2, P, tpmv, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, I n, const T* AP, T* x, \
    I incx) \
  X(W, _v2, P, trsv, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, I n, const T* A, I lda, \
    T* x, I incx) \
  X(W, _v2, P, tbsv, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, I n, I k, const T* A, \
    I lda, T* x, I incx) \
  X(W, _v2, P, tpsv, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, I n, const T* AP, T* x, \
    I incx) \
  WARPSAN_BLAS_2_BATCHED(X, W, I, P, T, T, T)

#define WARPSAN_BLAS_2_REAL(X, W, I, P, T) \
  X(W, _v2, P, ger, I m, I n, const T* alpha, const T* x, I incx, const T* y, I incy, T* A, I lda) \
  X(W, _v2, P, sbmv, cublasFillMode_t uplo, I n, I k, const T* alpha, const T* A, I lda, const T* x, I incx, \
    const T* beta, T* y, I incy) \
  X(W, _v2, P, spmv, cublasFillMode_t uplo, I n, const T* alpha, const T* AP, const T* x, I incx, const T* beta, \
    T* y, I incy) \
  X(W, _v2, P, spr, cublasFillMode_t uplo, I n, const T* alpha, const T* x, I incx, T* AP) \
  X(W, _v2, P, spr2, cublasFillMode_t uplo, I n, const T* alpha, const T* x, I incx, const T* y, I incy, T* AP)

#define WARPSAN_BLAS_2_COMPLEX(X, W, I, P, T, R) \
  X(W, _v2, P, geru, I m, I n, const T* alpha, const T* x, I incx, const T* y, I incy, T* A, I lda) \
  X(W, _v2, P, gerc, I m, I n, const T* alpha, const T* x, I incx, const T* y, I incy, T* A, I lda) \
  X(W, _v2, P, hemv, cublasFillMode_t uplo, I n, const T* alpha, const T* A, I lda, const T* x, I incx, \
    const T* beta, T* y, I incy) \
  X(W, _v2, P, hbmv, cublasFillMode_t uplo, I n, I k, const T* alpha, const T* A, I lda, const T* x, I incx, \
    const T* beta, T* y, I incy) \
  X(W, _v2, P, hpmv, cublasFillMode_t uplo, I n, const T* alpha, const T* AP, const T* x, I incx, const T* beta, \
    T* y, I incy) \
  X(W, _v2, P, her, cublasFillMode_t uplo, I n, const R* alpha, const T* x, I incx, T* A, I lda) \
  X(W, _v2, P, hpr, cublasFillMode_t uplo, I n, const R* alpha, const T* x, I incx, T* AP) \
  X(W, _v2, P, her2, cublasFillMode_t uplo, I n, const T* alpha, const T* x, I incx, const T* y, I incy, T* A, \
    I lda) \
  X(W, _v2, P, hpr2, cublasFillMode_t uplo, I n, const T* alpha, const T* x, I incx, const T* y, I incy, T* AP)

#define WARPSAN_BLAS_LEVEL_2(X, W, I) \
  WARPSAN_BLAS_2_ALL(X, W, I, cublasS, float) \
  WARPSAN_BLAS_2_ALL(X, W, I, cublasD, double) \
  WARPSAN_BLAS_2_ALL(X, W, I, cublasC, cuComplex) \
  WARPSAN_BLAS_2_ALL(X, W, I, cublasZ, cuDoubleComplex) \
  WARPSAN_BLAS_2_REAL(X, W, I, cublasS, float) \
  WARPSAN_BLAS_2_REAL(X, W, I, cublasD, double) \
  WARPSAN_BLAS_2_COMPLEX(X, W, I, cublasC, cuComplex, float) \
  WARPSAN_BLAS_2_COMPLEX(X, W, I, cublasZ, cuDoubleComplex, double)

#define WARPSAN_BLAS_LEVEL_2_NARROW(X, W, I) \
  WARPSAN_BLAS_2_BATCHED(X, W, I, cublasHSH, __half, __half, float) \
  WARPSAN_BLAS_2_BATCHED(X, W, I, cublasHSS, __half, float, float) \
  WARPSAN_BLAS_2_BATCHED(X, W, I, cublasTST, __nv_bfloat16, __nv_bfloat16, float) \
  WARPSAN_BLAS_2_BATCHED(X, W, I, cublasTSS, __nv_bfloat16, float, float)

// Level 3 and its extensions: matrices.
#define WARPSAN_BLAS_3_GEMM(X, W, I, P, T, VERSION) \
  X(W, VERSION, P, gemm, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const T* alpha, \
    const T* A, I lda, const T* B, I ldb, const T* beta, T* C, I ldc) \
  X(W, , P, gemmBatched, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const T* alpha, \
    const T* const Aarray[], I lda, const T* const Barray[], I ldb, const T* beta, T* const Carray[], I ldc, \
    I batchCount) \
  X(W, , P, gemmStridedBatched, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const T* alpha, \
    const T* A, I lda, long long strideA, const T* B, I ldb, long long strideB, const T* beta, T* C, I ldc, \
    long long strideC, I batchCount)

#define WARPSAN_BLAS_3_ALL(X, W, I, P, T) \
  WARPSAN_BLAS_3_GEMM(X, W, I, P, T, _v2) \
  X(W, _v2, P, symm, cublasSideMode_t side, cublasFillMode_t uplo, I m, I n, const T* alpha, const T* A, I lda, \
    const T* B, I ldb, const T* beta, T* C, I ldc) \
  X(W, _v2, P, syrk, cublasFillMode_t uplo, cublasOperation_t trans, I n, I k, const T* alpha, const T* A, I lda, \
    const T* beta, T* C, I ldc) \
  X(W, _v2, P, syr2k, cublasFillMode_t uplo, cublasOperation_t trans, I n, I k, const T* alpha, const T* A, I lda, \
    const T* B, I ldb, const T* beta, T* C, I ldc) \
  X(W, , P, syrkx, cublasFillMode_t uplo, cublasOperation_t trans, I n, I k, const T* alpha, const T* A, I lda, \
    const T* B, I ldb, const T* beta, T* C, I ldc) \
  X(W, _v2, P, trmm, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, \
    I m, I n, const T* alpha, const T* A, I lda, const T* B, I ldb, T* C, I ldc) \
  X(W, _v2, P, trsm, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, \
    I m, I n, const T* alpha, const T* A, I lda, T* B, I ldb) \
  X(W, , P, trsmBatched, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, \
    cublasDiagType_t diag, I m, I n, const T* alpha, const T* const Aarray[], I lda, T* const Barray[], I ldb, \
    I batchCount) \
  X(W, , P, geam, cublasOperation_t transa, cublasOperation_t transb, I m, I n, const T* alpha, const T* A, I lda, \
    const T* beta, const T* B, I ldb, T* C, I ldc) \
  X(W, , P, dgmm, cublasSideMode_t side, I m, I n, const T* A, I lda, const T* x, I incx, T* C, I ldc)

#define WARPSAN_BLAS_3_COMPLEX(X, W, I, P, T, R) \
  X(W, , P, gemm3m, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const T* alpha, const T* A, \
    I lda, const T* B, I ldb, const T* beta, T* C, I ldc) \
  X(W, _v2, P, hemm, cublasSideMode_t side, cublasFillMode_t uplo, I m, I n, const T* alpha, const T* A, I lda, \
    const T* B, I ldb, const T* beta, T* C, I ldc) \
  X(W, _v2, P, herk, cublasFillMode_t uplo, cublasOperation_t trans, I n, I k, const R* alpha, const T* A, I lda, \
    const R* beta, T* C, I ldc) \
  X(W, _v2, P, her2k, cublasFillMode_t uplo, cublasOperation_t trans, I n, I k, const T* alpha, const T* A, I lda, \
    const T* B, I ldb, const R* beta, T* C, I ldc) \
  X(W, , P, herkx, cublasFillMode_t uplo, cublasOperation_t trans, I n, I k, const T* alpha, const T* A, I lda, \
    const T* B, I ldb, const R* beta, T* C, I ldc)

#define WARPSAN_BLAS_LEVEL_3(X, W, I) \
  WARPSAN_BLAS_3_ALL(X, W, I, cublasS, float) \
  WARPSAN_BLAS_3_ALL(X, W, I, cublasD, double) \
  WARPSAN_BLAS_3_ALL(X, W, I, cublasC, cuComplex) \
  WARPSAN_BLAS_3_ALL(X, W, I, cublasZ, cuDoubleComplex) \
  WARPSAN_BLAS_3_COMPLEX(X, W, I, cublasC, cuComplex, float) \
  WARPSAN_BLAS_3_COMPLEX(X, W, I, cublasZ, cuDoubleComplex, double) \
  X(W, , cublasS, gemmEx, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const float* alpha, \
    const void* A, cudaDataType Atype, I lda, const void* B, cudaDataType Btype, I ldb, const float* beta, void* C, \
    cudaDataType Ctype, I ldc) \
  X(W, , cublasC, gemmEx, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const cuComplex* alpha, \
    const void* A, cudaDataType Atype, I lda, const void* B, cudaDataType Btype, I ldb, const cuComplex* beta, \
    void* C, cudaDataType Ctype, I ldc) \
  X(W, , cublas, GemmEx, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const void* alpha, \
    const void* A, cudaDataType Atype, I lda, const void* B, cudaDataType Btype, I ldb, const void* beta, void* C, \
    cudaDataType Ctype, I ldc, cublasComputeType_t computeType, cublasGemmAlgo_t algo) \
  X(W, , cublas, GemmBatchedEx, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, const void* alpha, \
    const void* const Aarray[], cudaDataType Atype, I lda, const void* const Barray[], cudaDataType Btype, I ldb, \
    const void* beta, void* const Carray[], cudaDataType Ctype, I ldc, I batchCount, cublasComputeType_t computeType, \
    cublasGemmAlgo_t algo) \
  X(W, , cublas, GemmStridedBatchedEx, cublasOperation_t transa, cublasOperation_t transb, I m, I n, I k, \
    const void* alpha, const void* A, cudaDataType Atype, I lda, long long strideA, const void* B, \
    cudaDataType Btype, I ldb, long long strideB, const void* beta, void* C, cudaDataType Ctype, I ldc, \
    long long strideC, I batchCount, cublasComputeType_t computeType, cublasGemmAlgo_t algo)

#define WARPSAN_BLAS_LEVEL_3_NARROW(X, W, I) \
  WARPSAN_BLAS_3_GEMM(X, W, I, cublasH, __half, )

// Declared so that programs build. A call of one ends the run with status 69.
#define WARPSAN_BLAS_MISSING_ALL(X, P, T) \
  X(, , P, getrfBatched, int n, T* const A[], int lda, int* pivots, int* info, int batchSize) \
  X(, , P, getriBatched, int n, const T* const A[], int lda, const int* pivots, T* const C[], int ldc, int* info, \
    int batchSize) \
  X(, , P, getrsBatched, cublasOperation_t trans, int n, int nrhs, const T* const A[], int lda, const int* pivots, \
    T* const B[], int ldb, int* info, int batchSize) \
  X(, , P, matinvBatched, int n, const T* const A[], int lda, T* const Ainv[], int lda_inv, int* info, \
    int batchSize) \
  X(, , P, geqrfBatched, int m, int n, T* const A[], int lda, T* const tau[], int* info, int batchSize) \
  X(, , P, gelsBatched, cublasOperation_t trans, int m, int n, int nrhs, T* const A[], int lda, T* const C[], \
    int ldc, int* info, int* deviceInfo, int batchSize) \
  X(, , P, tpttr, cublasFillMode_t uplo, int n, const T* AP, T* A, int lda) \
  X(, , P, trttp, cublasFillMode_t uplo, int n, const T* A, int lda, T* AP)

#define WARPSAN_BLAS_MISSING_REAL(X, P, T) \
  X(, , P, gemmGroupedBatched, const cublasOperation_t transa[], const cublasOperation_t transb[], const int m[], \
    const int n[], const int k[], const T alpha[], const T* const A[], const int lda[], const T* const B[], \
    const int ldb[], const T beta[], T* const C[], const int ldc[], int groupCount, const int groupSize[])

#define WARPSAN_BLAS_MISSING(X) \
  WARPSAN_BLAS_MISSING_ALL(X, cublasS, float) \
  WARPSAN_BLAS_MISSING_ALL(X, cublasD, double) \
  WARPSAN_BLAS_MISSING_ALL(X, cublasC, cuComplex) \
  WARPSAN_BLAS_MISSING_ALL(X, cublasZ, cuDoubleComplex) \
  WARPSAN_BLAS_MISSING_REAL(X, cublasS, float) \
  WARPSAN_BLAS_MISSING_REAL(X, cublasD, double) \
  X(, , cublas, GemmGroupedBatchedEx, const cublasOperation_t transa[], const cublasOperation_t transb[], \
    const int m[], const int n[], const int k[], const void* alpha, const void* const A[], cudaDataType Atype, \
    const int lda[], const void* const B[], cudaDataType Btype, const int ldb[], const void* beta, void* const C[], \
    cudaDataType Ctype, const int ldc[], int groupCount, const int groupSize[], cublasComputeType_t computeType) \
  X(, , cublasC, gemm3mEx, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, \
    const cuComplex* alpha, const void* A, cudaDataType Atype, int lda, const void* B, cudaDataType Btype, int ldb, \
    const cuComplex* beta, void* C, cudaDataType Ctype, int ldc) \
  X(, , cublasC, gemm3mStridedBatched, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k, \
    const cuComplex* alpha, const cuComplex* A, int lda, long long strideA, const cuComplex* B, int ldb, \
    long long strideB, const cuComplex* beta, cuComplex* C, int ldc, long long strideC, int batchCount) \
  X(, , cublasC, syrkEx, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const cuComplex* alpha, \
    const void* A, cudaDataType Atype, int lda, const cuComplex* beta, void* C, cudaDataType Ctype, int ldc) \
  X(, , cublasC, herkEx, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const float* alpha, \
    const void* A, cudaDataType Atype, int lda, const float* beta, void* C, cudaDataType Ctype, int ldc)

// clang-format on
