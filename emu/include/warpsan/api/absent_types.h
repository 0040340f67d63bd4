// The other types that only the functions of absent_calls.def take. Valid C and C++.
#pragma once

#include <warpsan/api/memory_types.h>

typedef struct CUlib_st* cudaLibrary_t;
typedef struct cudaAsyncCallbackEntry* cudaAsyncCallbackHandle_t;
typedef struct CUlogsCallbackEntry_st* cudaLogsCallbackHandle;
typedef unsigned cudaLogIterator;

#define cudaArraySparsePropertiesSingleMipTail 0x01

typedef struct cudaArraySparseProperties {
  struct {
    unsigned width, height, depth;
  } tileExtent;
  unsigned miptailFirstLevel;
  unsigned long long miptailSize;
  unsigned flags;
} cudaArraySparseProperties;

typedef struct cudaArrayMemoryRequirements {
  size_t size, alignment;
} cudaArrayMemoryRequirements;

typedef enum cudaMemcpy3DOperandType {
  cudaMemcpyOperandTypePointer = 1,
  cudaMemcpyOperandTypeArray,
  cudaMemcpyOperandTypeMax = 0x7fffffff,
} cudaMemcpy3DOperandType;

typedef struct cudaOffset3D {
  size_t x, y, z;
} cudaOffset3D;

typedef struct cudaMemcpy3DOperand {
  cudaMemcpy3DOperandType type;
  union {
    struct {
      void* ptr;
      size_t rowLength, layerHeight;
      cudaMemLocation locHint;
    } ptr;
    struct {
      cudaArray_t array;
      cudaOffset3D offset;
    } array;
  } op;
} cudaMemcpy3DOperand;

typedef struct cudaMemcpy3DBatchOp {
  cudaMemcpy3DOperand src, dst;
  cudaExtent extent;
  cudaMemcpySrcAccessOrder srcAccessOrder;
  unsigned flags;
} cudaMemcpy3DBatchOp;

typedef enum cudaJitOption {
  cudaJitMaxRegisters,
  cudaJitThreadsPerBlock,
  cudaJitWallTime,
  cudaJitInfoLogBuffer,
  cudaJitInfoLogBufferSizeBytes,
  cudaJitErrorLogBuffer,
  cudaJitErrorLogBufferSizeBytes,
  cudaJitOptimizationLevel,
  cudaJitFallbackStrategy = 10,
  cudaJitGenerateDebugInfo,
  cudaJitLogVerbose,
  cudaJitGenerateLineInfo,
  cudaJitCacheMode,
  cudaJitPositionIndependentCode = 30,
  cudaJitMinCtaPerSm,
  cudaJitMaxThreadsPerBlock,
  cudaJitOverrideDirectiveValues,
} cudaJitOption;

typedef enum cudaJit_CacheMode {
  cudaJitCacheOptionNone,
  cudaJitCacheOptionCG,
  cudaJitCacheOptionCA,
} cudaJit_CacheMode;

typedef enum cudaJit_Fallback {
  cudaPreferPtx,
  cudaPreferBinary,
} cudaJit_Fallback;

typedef enum cudaLibraryOption {
  cudaLibraryHostUniversalFunctionAndDataTable,
  cudaLibraryBinaryIsPreserved,
} cudaLibraryOption;

typedef enum cudaAsyncNotificationType_enum {
  cudaAsyncNotificationTypeOverBudget = 1,
} cudaAsyncNotificationType;

typedef struct cudaAsyncNotificationInfo {
  cudaAsyncNotificationType type;
  union {
    struct {
      unsigned long long bytesOverBudget;
    } overBudget;
  } info;
} cudaAsyncNotificationInfo_t;

typedef void (*cudaAsyncCallback)(cudaAsyncNotificationInfo_t* info, void* userData,
                                  cudaAsyncCallbackHandle_t callback);

typedef enum cudaLogLevel {
  cudaLogLevelError,
  cudaLogLevelWarning,
} cudaLogLevel;

typedef void (*cudaLogsCallback_t)(void* userData, cudaLogLevel level, char* message, size_t length);
