// cuRAND's host interface. Valid as C and as C++.
#pragma once

// Programs test for this guard.
#define CURAND_H_

#include <cuda_runtime.h>
#include <library_types.h>
#include <warpsan/api/declare.h>

#define CURAND_VER_MAJOR 10
#define CURAND_VER_MINOR 4
#define CURAND_VER_PATCH 0
#define CURAND_VER_BUILD 0
#define CURAND_VERSION 10400

#define CURANDAPI

// clang-format off
#define WARPSAN_CURAND_STATUSES(X) \
  X(CURAND_STATUS_SUCCESS, 0) \
  X(CURAND_STATUS_VERSION_MISMATCH, 100) \
  X(CURAND_STATUS_NOT_INITIALIZED, 101) \
  X(CURAND_STATUS_ALLOCATION_FAILED, 102) \
  X(CURAND_STATUS_TYPE_ERROR, 103) \
  X(CURAND_STATUS_OUT_OF_RANGE, 104) \
  X(CURAND_STATUS_LENGTH_NOT_MULTIPLE, 105) \
  X(CURAND_STATUS_DOUBLE_PRECISION_REQUIRED, 106) \
  X(CURAND_STATUS_LAUNCH_FAILURE, 201) \
  X(CURAND_STATUS_PREEXISTING_FAILURE, 202) \
  X(CURAND_STATUS_INITIALIZATION_FAILED, 203) \
  X(CURAND_STATUS_ARCH_MISMATCH, 204) \
  X(CURAND_STATUS_INTERNAL_ERROR, 999)
// clang-format on
#define WARPSAN_STATUS(name, value) name = value,
typedef enum curandStatus { WARPSAN_CURAND_STATUSES(WARPSAN_STATUS) } curandStatus_t;
#undef WARPSAN_STATUS

typedef enum curandRngType {
  CURAND_RNG_TEST = 0,
  CURAND_RNG_PSEUDO_DEFAULT = 100,
  CURAND_RNG_PSEUDO_XORWOW = 101,
  CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_MTGP32 = 141,
  CURAND_RNG_PSEUDO_MT19937 = 142,
  CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
  CURAND_RNG_QUASI_DEFAULT = 200,
  CURAND_RNG_QUASI_SOBOL32,
  CURAND_RNG_QUASI_SCRAMBLED_SOBOL32,
  CURAND_RNG_QUASI_SOBOL64,
  CURAND_RNG_QUASI_SCRAMBLED_SOBOL64
} curandRngType_t;

typedef enum curandOrdering {
  CURAND_ORDERING_PSEUDO_BEST = 100,
  CURAND_ORDERING_PSEUDO_DEFAULT,
  CURAND_ORDERING_PSEUDO_SEEDED,
  CURAND_ORDERING_PSEUDO_LEGACY,
  CURAND_ORDERING_PSEUDO_DYNAMIC,
  CURAND_ORDERING_QUASI_DEFAULT = 201
} curandOrdering_t;

typedef enum curandDirectionVectorSet {
  CURAND_DIRECTION_VECTORS_32_JOEKUO6 = 101,
  CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6,
  CURAND_DIRECTION_VECTORS_64_JOEKUO6,
  CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6
} curandDirectionVectorSet_t;

typedef struct curandGenerator_st* curandGenerator_t;
typedef struct curandDiscreteDistribution_st* curandDiscreteDistribution_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

WARPSAN_BEGIN_C

curandStatus_t curandGetVersion(int* version);
curandStatus_t curandGetProperty(libraryPropertyType property, int* value);

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type);
curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type);
curandStatus_t curandDestroyGenerator(curandGenerator_t generator);
curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream);
curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed);
curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset);
curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order);
curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions);
curandStatus_t curandGenerateSeeds(curandGenerator_t generator);

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* outputPtr, size_t n);
curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* outputPtr, size_t n);
curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* outputPtr, size_t n, double lambda);
#define WARPSAN_DISTRIBUTIONS(T, suffix)                                                                              \
  curandStatus_t curandGenerateUniform##suffix(curandGenerator_t generator, T* outputPtr, size_t n);                  \
  curandStatus_t curandGenerateNormal##suffix(curandGenerator_t generator, T* outputPtr, size_t n, T mean, T stddev); \
  curandStatus_t curandGenerateLogNormal##suffix(curandGenerator_t generator, T* outputPtr, size_t n, T mean, T stddev)
WARPSAN_DISTRIBUTIONS(float, );
WARPSAN_DISTRIBUTIONS(double, Double);
#undef WARPSAN_DISTRIBUTIONS

// Declared so that programs build. A call of one ends the run with status 69.
// clang-format off
#define WARPSAN_CURAND_MISSING(X) \
  X(curandCreatePoissonDistribution, double, curandDiscreteDistribution_t*) \
  X(curandDestroyDistribution, curandDiscreteDistribution_t) \
  X(curandGetDirectionVectors32, curandDirectionVectors32_t*[], curandDirectionVectorSet_t) \
  X(curandGetDirectionVectors64, curandDirectionVectors64_t*[], curandDirectionVectorSet_t) \
  X(curandGetScrambleConstants32, unsigned**) \
  X(curandGetScrambleConstants64, unsigned long long**)
// clang-format on
#define WARPSAN_FUNCTION(name, ...) curandStatus_t name(__VA_ARGS__);
WARPSAN_CURAND_MISSING(WARPSAN_FUNCTION)
#undef WARPSAN_FUNCTION

WARPSAN_END_C
