#include "emu/libraries/blas/gemm_types.h"

namespace warpsan::libraries::blas {
namespace {

// The real type in which products are summed.
cudaDataType accumulator_of(cublasComputeType_t compute) {
  // Older programs pass a cudaDataType, whose values are all lower.
  if (compute < CUBLAS_COMPUTE_16F) return real_type(static_cast<cudaDataType>(compute));
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC: return CUDA_R_16F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC: return CUDA_R_32I;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: return CUDA_R_64F;
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9: return CUDA_R_32F;
  }
  refuse(CUBLAS_STATUS_NOT_SUPPORTED, "computeType is not a cublasComputeType_t");
}

struct Combination {
  cudaDataType scale, input, output;
};

constexpr Combination kCombinations[] = {
    {CUDA_R_16F, CUDA_R_16F, CUDA_R_16F}, {CUDA_R_32I, CUDA_R_8I, CUDA_R_32I},    {CUDA_R_32F, CUDA_R_16F, CUDA_R_16F},
    {CUDA_R_32F, CUDA_R_16F, CUDA_R_32F}, {CUDA_R_32F, CUDA_R_16BF, CUDA_R_16BF}, {CUDA_R_32F, CUDA_R_16BF, CUDA_R_32F},
    {CUDA_R_32F, CUDA_R_8I, CUDA_R_32F},  {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F},   {CUDA_C_32F, CUDA_C_8I, CUDA_C_32F},
    {CUDA_C_32F, CUDA_C_32F, CUDA_C_32F}, {CUDA_R_64F, CUDA_R_64F, CUDA_R_64F},   {CUDA_C_64F, CUDA_C_64F, CUDA_C_64F},
};

}  // namespace

cudaDataType scale_type_of(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType c) {
  const cudaDataType accumulator = accumulator_of(compute);
  for (const auto& [scale, input, output] : kCombinations) {
    if (real_type(scale) == accumulator && input == a && input == b && output == c) return scale;
  }
  refuse(CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS has no product for these types of matrices with this compute type");
}

}  // namespace warpsan::libraries::blas
