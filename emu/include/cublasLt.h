// cuBLASLt: matrix products that are described by attributes. Valid as C and as C++.
#pragma once

#include <cublas_api.h>
#include <stdio.h>
#include <warpsan/blas/lt_types.h>

WARPSAN_BEGIN_C

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle);
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);
cublasStatus_t cublasLtGetProperty(libraryPropertyType property, int* value);
size_t cublasLtGetVersion(void);
size_t cublasLtGetCudartVersion(void);
const char* cublasLtGetStatusName(cublasStatus_t status);
const char* cublasLtGetStatusString(cublasStatus_t status);

#define WARPSAN_DESCRIPTOR(name, Attribute)                                                                     \
  cublasStatus_t name##Destroy(name##_t descriptor);                                                            \
  cublasStatus_t name##SetAttribute(name##_t descriptor, Attribute attribute, const void* value, size_t bytes); \
  cublasStatus_t name##GetAttribute(name##_t descriptor, Attribute attribute, void* value, size_t bytes,        \
                                    size_t* written)
WARPSAN_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t);
WARPSAN_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t);
WARPSAN_DESCRIPTOR(cublasLtMatrixTransformDesc, cublasLtMatrixTransformDescAttributes_t);
WARPSAN_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t);
#undef WARPSAN_DESCRIPTOR

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t cols, int64_t ld);
cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type, uint64_t rows, uint64_t cols,
                                        int64_t ld);
cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* descriptor, cublasComputeType_t computeType,
                                        cudaDataType scaleType);
cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t descriptor, cublasComputeType_t computeType,
                                      cudaDataType scaleType);
cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t* descriptor, cudaDataType scaleType);
cublasStatus_t cublasLtMatrixTransformDescInit(cublasLtMatrixTransformDesc_t descriptor, cudaDataType scaleType);
cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference);
cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t preference);

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t preference, int requested,
                                              cublasLtMatmulHeuristicResult_t results[], int* found);
cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t* algo, cublasLtMatmulHeuristicResult_t* result);
cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t descriptor, const void* alpha,
                              const void* A, cublasLtMatrixLayout_t Adesc, const void* B, cublasLtMatrixLayout_t Bdesc,
                              const void* beta, const void* C, cublasLtMatrixLayout_t Cdesc, void* D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t* algo, void* workspace,
                              size_t workspaceBytes, cudaStream_t stream);
cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t handle, cublasLtMatrixTransformDesc_t descriptor,
                                       const void* alpha, const void* A, cublasLtMatrixLayout_t Adesc, const void* beta,
                                       const void* B, cublasLtMatrixLayout_t Bdesc, void* C,
                                       cublasLtMatrixLayout_t Cdesc, cudaStream_t stream);

// Declared so that programs build. A call of one ends the run with status 69.
// clang-format off
#define WARPSAN_BLAS_LT_MISSING(X) \
  X(cublasLtMatmulAlgoGetIds, cublasLtHandle_t, cublasComputeType_t, cudaDataType, cudaDataType, cudaDataType, \
    cudaDataType, cudaDataType, int, int[], int*) \
  X(cublasLtMatmulAlgoInit, cublasLtHandle_t, cublasComputeType_t, cudaDataType, cudaDataType, cudaDataType, \
    cudaDataType, cudaDataType, int, cublasLtMatmulAlgo_t*) \
  X(cublasLtMatmulAlgoCapGetAttribute, const cublasLtMatmulAlgo_t*, cublasLtMatmulAlgoCapAttributes_t, void*, size_t, \
    size_t*) \
  X(cublasLtMatmulAlgoConfigGetAttribute, const cublasLtMatmulAlgo_t*, cublasLtMatmulAlgoConfigAttributes_t, void*, \
    size_t, size_t*) \
  X(cublasLtMatmulAlgoConfigSetAttribute, cublasLtMatmulAlgo_t*, cublasLtMatmulAlgoConfigAttributes_t, const void*, \
    size_t) \
  X(cublasLtHeuristicsCacheGetCapacity, size_t*) \
  X(cublasLtHeuristicsCacheSetCapacity, size_t) \
  X(cublasLtLoggerSetCallback, cublasLtLoggerCallback_t) \
  X(cublasLtLoggerSetFile, FILE*) \
  X(cublasLtLoggerOpenFile, const char*) \
  X(cublasLtLoggerSetLevel, int) \
  X(cublasLtLoggerSetMask, int) \
  X(cublasLtLoggerForceDisable, void)
// clang-format on
#define WARPSAN_FUNCTION(name, ...) cublasStatus_t name(__VA_ARGS__);
WARPSAN_BLAS_LT_MISSING(WARPSAN_FUNCTION)
#undef WARPSAN_FUNCTION

WARPSAN_END_C
