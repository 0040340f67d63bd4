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
