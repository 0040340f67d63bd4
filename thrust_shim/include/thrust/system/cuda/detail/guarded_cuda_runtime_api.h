// The real header removes __host__ and __device__ unless it finds the include guard of NVIDIA's own headers.
#pragma once

#include <cuda_runtime_api.h>
#include <thrust/detail/config.h>
