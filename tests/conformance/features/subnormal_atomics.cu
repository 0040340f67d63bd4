// expect: clean
// flags: -arch=sm_90
// why: only additions of floats in global memory flush subnormal operands and results to zero.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdio>
#include <cstring>
#include <cuda/atomic>

struct alignas(16) Sums {
  float4 vector;
  double wide;
  float operand, stored, result, negative, reference, reduced, returned;
  __half half;
  __nv_bfloat16 bfloat;
};

__device__ void add(Sums& sums, bool global) {
  const float tiny = __uint_as_float(0x100), least = __uint_as_float(0x800000);
  sums = {};
  atomicAdd(&sums.operand, tiny);
  sums.stored = tiny;
  sums.returned = atomicAdd(&sums.stored, least);
  sums.result = least * 1.5F;
  atomicAdd(&sums.result, -least);
  sums.negative = least * -1.5F;
  atomicAdd(&sums.negative, least);
  cuda::atomic_ref<float, cuda::thread_scope_device>(sums.reference).fetch_add(tiny);
  asm volatile("red.add.f32 [%0], %1;" ::"l"(&sums.reduced), "f"(tiny) : "memory");
  atomicAdd(&sums.wide, __longlong_as_double(0x100));
  atomicAdd(&sums.half, __ushort_as_half(0x10));
  atomicAdd(&sums.bfloat, __ushort_as_bfloat16(0x10));
  if (global) atomicAdd(&sums.vector, {tiny, tiny, tiny, tiny});
  printf("%s:", global ? "global" : "shared");
  for (const float sum : {sums.operand, sums.stored, sums.returned, sums.result, sums.negative, sums.reference,
                          sums.reduced, sums.vector.w})
    printf(" %x", __float_as_uint(sum));
  printf(" %llx %x %x\n", __double_as_longlong(sums.wide), __half_as_ushort(sums.half), __bfloat16_as_ushort(sums.bfloat));
}

__global__ void in_each_space(Sums* global) {
  __shared__ __align__(16) char shared[sizeof(Sums)];
  add(*global, true);
  add(*reinterpret_cast<Sums*>(shared), false);
}

int main() {
  Sums* sums = nullptr;
  cudaMalloc(&sums, sizeof(Sums));
  in_each_space<<<1, 1>>>(sums);
  return cudaDeviceSynchronize();
}
