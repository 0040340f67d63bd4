// cuBLAS's functions. Valid as C and as C++; only C++ has the routines for half and bfloat16.
#pragma once

// Programs test for this guard.
#define CUBLAS_API_H_

#include <cuComplex.h>
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <warpsan/api/declare.h>
#include <warpsan/blas/routines.h>
#include <warpsan/blas/types.h>

#ifdef __cplusplus
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

WARPSAN_BEGIN_C

// The older functions have symbols that end in _v2, and programs call them by either name.
#define WARPSAN_VERSIONED(name, ...)                     \
  cublasStatus_t name(__VA_ARGS__) __asm__(#name "_v2"); \
  cublasStatus_t name##_v2(__VA_ARGS__)
WARPSAN_VERSIONED(cublasCreate, cublasHandle_t* handle);
WARPSAN_VERSIONED(cublasDestroy, cublasHandle_t handle);
WARPSAN_VERSIONED(cublasGetVersion, cublasHandle_t handle, int* version);
WARPSAN_VERSIONED(cublasSetStream, cublasHandle_t handle, cudaStream_t stream);
WARPSAN_VERSIONED(cublasGetStream, cublasHandle_t handle, cudaStream_t* stream);
WARPSAN_VERSIONED(cublasSetWorkspace, cublasHandle_t handle, void* workspace, size_t bytes);
WARPSAN_VERSIONED(cublasSetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode);
WARPSAN_VERSIONED(cublasGetPointerMode, cublasHandle_t handle, cublasPointerMode_t* mode);
#undef WARPSAN_VERSIONED

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int target);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* target);
cublasStatus_t cublasSetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy);
cublasStatus_t cublasGetEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t* strategy);
cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value);
size_t cublasGetCudartVersion(void);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

// Each ends the run with status 69.
cublasStatus_t cublasLoggerConfigure(int on, int toStdout, int toStderr, const char* file);
cublasStatus_t cublasSetLoggerCallback(cublasLogCallback callback);
cublasStatus_t cublasGetLoggerCallback(cublasLogCallback* callback);

#define WARPSAN_TRANSFER(name, W, ...) \
  cublasStatus_t name##W(__VA_ARGS__); \
  cublasStatus_t name##Async##W(__VA_ARGS__, cudaStream_t stream);
#define WARPSAN_TRANSFERS(direction, W, I)                                                        \
  WARPSAN_TRANSFER(direction##Vector, W, I n, I elemSize, const void* x, I incx, void* y, I incy) \
  WARPSAN_TRANSFER(direction##Matrix, W, I rows, I cols, I elemSize, const void* A, I lda, void* B, I ldb)
WARPSAN_TRANSFERS(cublasSet, , int)
WARPSAN_TRANSFERS(cublasGet, , int)
WARPSAN_TRANSFERS(cublasSet, _64, int64_t)
WARPSAN_TRANSFERS(cublasGet, _64, int64_t)
#undef WARPSAN_TRANSFERS
#undef WARPSAN_TRANSFER

#define WARPSAN_ROUTINE(W, version, prefix, routine, ...)                                                      \
  cublasStatus_t prefix##routine##W(cublasHandle_t handle, __VA_ARGS__) __asm__(#prefix #routine #version #W); \
  cublasStatus_t prefix##routine##version##W(cublasHandle_t handle, __VA_ARGS__);
#define WARPSAN_BOTH_WIDTHS(table) table(WARPSAN_ROUTINE, , int) table(WARPSAN_ROUTINE, _64, int64_t)
WARPSAN_BOTH_WIDTHS(WARPSAN_BLAS_LEVEL_1)
WARPSAN_BOTH_WIDTHS(WARPSAN_BLAS_LEVEL_2)
WARPSAN_BOTH_WIDTHS(WARPSAN_BLAS_LEVEL_3)
#ifdef __cplusplus
WARPSAN_BOTH_WIDTHS(WARPSAN_BLAS_LEVEL_2_NARROW)
WARPSAN_BOTH_WIDTHS(WARPSAN_BLAS_LEVEL_3_NARROW)
#endif
WARPSAN_BLAS_ROTATIONS(WARPSAN_ROUTINE)
WARPSAN_BLAS_MISSING(WARPSAN_ROUTINE)
#undef WARPSAN_BOTH_WIDTHS
#undef WARPSAN_ROUTINE

WARPSAN_END_C

#ifdef __cplusplus
// Before CUDA 11 a cudaDataType named the compute type, and C++ may still pass one. The runtime knows both.
extern "C++" {
cublasStatus_t cublasGemmEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                            const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                            cudaDataType, int, cudaDataType, cublasGemmAlgo_t) __asm__("cublasGemmEx");
cublasStatus_t cublasGemmBatchedEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                                   const void* const[], cudaDataType, int, const void* const[], cudaDataType, int,
                                   const void*, void* const[], cudaDataType, int, int, cudaDataType,
                                   cublasGemmAlgo_t) __asm__("cublasGemmBatchedEx");
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                          const void*, const void*, cudaDataType, int, long long, const void*,
                                          cudaDataType, int, long long, const void*, void*, cudaDataType, int,
                                          long long, int, cudaDataType,
                                          cublasGemmAlgo_t) __asm__("cublasGemmStridedBatchedEx");
}
#endif
