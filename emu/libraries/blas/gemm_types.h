// The element types that a general matrix product may combine, in cuBLAS and in cuBLASLt.
#pragma once

#include "emu/libraries/blas/handle.h"

namespace warpsan::libraries::blas {

// The type of alpha and beta. Fails with CUBLAS_STATUS_NOT_SUPPORTED unless cuBLAS takes the combination.
cudaDataType scale_type_of(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType c);

}  // namespace warpsan::libraries::blas
