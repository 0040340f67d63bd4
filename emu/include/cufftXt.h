// The types of cuFFT's extensions for several GPUs and for callbacks. Valid C and C++.
#pragma once

#include <cufft.h>

#define MAX_CUDA_DESCRIPTOR_GPUS 64

typedef enum cufftXtSubFormat_t {
  CUFFT_XT_FORMAT_INPUT,
  CUFFT_XT_FORMAT_OUTPUT,
  CUFFT_XT_FORMAT_INPLACE,
  CUFFT_XT_FORMAT_INPLACE_SHUFFLED,
  CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED,
  CUFFT_XT_FORMAT_DISTRIBUTED_INPUT,
  CUFFT_XT_FORMAT_DISTRIBUTED_OUTPUT,
  CUFFT_FORMAT_UNDEFINED,
} cufftXtSubFormat;

typedef enum cufftXtCopyType_t {
  CUFFT_COPY_HOST_TO_DEVICE,
  CUFFT_COPY_DEVICE_TO_HOST,
  CUFFT_COPY_DEVICE_TO_DEVICE,
  CUFFT_COPY_UNDEFINED,
} cufftXtCopyType;

typedef enum cufftXtCallbackType_t {
  CUFFT_CB_LD_COMPLEX,
  CUFFT_CB_LD_COMPLEX_DOUBLE,
  CUFFT_CB_LD_REAL,
  CUFFT_CB_LD_REAL_DOUBLE,
  CUFFT_CB_ST_COMPLEX,
  CUFFT_CB_ST_COMPLEX_DOUBLE,
  CUFFT_CB_ST_REAL,
  CUFFT_CB_ST_REAL_DOUBLE,
  CUFFT_CB_UNDEFINED,
} cufftXtCallbackType;

typedef enum libFormat_t {
  LIB_FORMAT_CUFFT,
  LIB_FORMAT_UNDEFINED,
} libFormat;

typedef struct cudaXtDesc_t {
  int version, nGPUs, GPUs[MAX_CUDA_DESCRIPTOR_GPUS];
  void* data[MAX_CUDA_DESCRIPTOR_GPUS];
  size_t size[MAX_CUDA_DESCRIPTOR_GPUS];
  void* cudaXtState;
} cudaXtDesc;

typedef struct cudaLibXtDesc_t {
  int version;
  cudaXtDesc* descriptor;
  libFormat library;
  int subFormat;
  void* libDescriptor;
} cudaLibXtDesc;

typedef cufftComplex (*cufftCallbackLoadC)(void* data, size_t offset, void* user, void* shared);
typedef void (*cufftCallbackStoreC)(void* data, size_t offset, cufftComplex element, void* user, void* shared);
typedef cufftDoubleComplex (*cufftCallbackLoadZ)(void* data, size_t offset, void* user, void* shared);
typedef void (*cufftCallbackStoreZ)(void* data, size_t offset, cufftDoubleComplex element, void* user, void* shared);
typedef cufftReal (*cufftCallbackLoadR)(void* data, size_t offset, void* user, void* shared);
typedef void (*cufftCallbackStoreR)(void* data, size_t offset, cufftReal element, void* user, void* shared);
typedef cufftDoubleReal (*cufftCallbackLoadD)(void* data, size_t offset, void* user, void* shared);
typedef void (*cufftCallbackStoreD)(void* data, size_t offset, cufftDoubleReal element, void* user, void* shared);

WARPSAN_BEGIN_C
#define WARPSAN_ABSENT(Result, name, ...) Result name(__VA_ARGS__);
#include <warpsan/absent/cufftXt.def>
#undef WARPSAN_ABSENT
WARPSAN_END_C
