// What a file from print_kernels needs, and what it gives to compiled.cu.
#pragma once

#include <cuda_pipeline_primitives.h>
#include <warpsan/builtins.h>

#include <cstdint>
#include <map>

inline __device__ unsigned fold(uint4 value) { return value.x + value.y + value.z + value.w; }

namespace reference {

// By seed.
std::map<std::uint64_t, const void*> compiled_kernels();

}  // namespace reference
