// What a file from print_kernels needs, and what it gives to compiled.cu.
#pragma once

#include <cuda_pipeline_primitives.h>
#include <warpsan/builtins.h>

#include <cstdint>
#include <map>

static __device__ int zero;

inline __device__ unsigned fold(uint4 value) { return value.x + value.y + value.z + value.w; }

// Returns its argument, in a way that the compiler takes for data.
inline __device__ int looked_up(int number) {
  return static_cast<int>(__warpsan_atomic(__warpsan_unchecked(&zero), 0, 0, warpsan::AtomicOp::load, 4,
                                           warpsan::Order::relaxed, warpsan::Scope::system)) +
         number;
}

namespace reference {

// By seed.
std::map<std::uint64_t, const void*> compiled_kernels();

}  // namespace reference
