// Unwritten values that are computed with in every type, and that pass through calls, copies and matrix instructions.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <algorithm>
#include <cstdio>

#include "support.cuh"

using Four = float __attribute__((ext_vector_type(4)));

struct Pair {
  int first, second;
};
struct Large {
  int values[40];
};

__global__ void narrow_types(__half* one, __half2* two, __nv_bfloat16* brain, __nv_bfloat162* brains) {
  one[0] += __float2half(1);                // error: uninitialized-read
  two[0] = __hfma2(two[1], two[2], two[3]);  // error: uninitialized-read
  brain[0] = __hmax(brain[1], brain[2]);    // error: uninitialized-read
  brains[0] = brains[1] * brains[2];        // error: uninitialized-read
  __shared__ __half staged[2];
  staged[0] = __hneg(one[1]);  // error: uninitialized-read
}

__global__ void vector_types(float4* floats, uchar4* bytes, int2* ints, Four* native) {
  float4 four = floats[0];  // error: uninitialized-read
  four.w *= 2;
  floats[1] = four;
  uchar4 pixel = bytes[0];  // error: uninitialized-read
  pixel.z >>= 1;
  bytes[1] = pixel;
  ints[1] = make_int2(0, ints[0].y | 1);  // error: uninitialized-read
  native[1] = native[0] * 2;              // error: uninitialized-read
}

// The computed values wait in an array, and leave it in one wide copy.
__global__ void through_an_array(const __half* in, uint4* out, int count) {
  alignas(16) __half packed[8];
  for (int i = 0; i < count; ++i) packed[i] = in[i] + in[i];  // error: uninitialized-read
  *out = *reinterpret_cast<uint4*>(packed);
}

__global__ void stored_by_ptx(const unsigned* in, unsigned* out) {
  const unsigned sum = in[0] + 1;  // error: uninitialized-read
  asm volatile("st.global.v4.u32 [%0], {%1, %1, %1, %2};" ::"l"(out), "r"(0), "r"(sum));
}

__device__ Pair pair_from(const int* in, int depth) {
  if (depth == 0) return {1, in[0]};  // error: uninitialized-read
  const Pair pair = pair_from(in, depth - 1);
  return {pair.first + 1, pair.second};
}

__device__ Large large_from(const int* in, int depth) {
  if (depth > 0) return large_from(in, depth - 1);
  Large large = {};
  large.values[33] = in[1];  // error: uninitialized-read
  return large;
}

__device__ int second_of(Pair pair, int depth) { return depth == 0 ? pair.second : second_of(pair, depth - 1); }
__device__ int first_of(Pair pair, int depth) { return depth == 0 ? pair.first : first_of(pair, depth - 1); }
__device__ int (*const kGetters[])(Pair, int) = {first_of, second_of};

__global__ void calls(const int* in, int* out, int depth) {
  out[0] = pair_from(in, depth).second;
  out[1] = large_from(in, depth).values[33];
  out[2] = second_of({0, in[2]}, depth);         // error: uninitialized-read
  out[3] = kGetters[depth % 2]({in[3], 0}, 0);  // error: uninitialized-read
}

__global__ void copied_by_a_kernel(const int4* in, int* out) {
  __shared__ int4 staged;
  staged = *in;
  *out = staged.y;  // error: uninitialized-read, says: copied there by
}

__global__ void copied_by_the_host(const int* in, int* out) {
  *out = *in;  // error: uninitialized-read, says: copied there by
}

__global__ void from_a_pool(const int* in, int* out) {
  *out = *in;  // error: uninitialized-read, never says: copie
}

// Only the first half of each input is written, and nothing here depends on the second.
__device__ Pair swapped(Pair pair, int depth) { return depth == 0 ? pair : swapped({pair.second, pair.first}, depth - 1); }

__global__ void written_halves(const __half2* two, const float4* floats, const Four* native, const unsigned* word,
                               const Pair* pair, float* out, __half2* copies, int depth) {
  const __half2 doubled = __hadd2(*two, *two);
  out[0] = __low2float(doubled);
  out[1] = __high2float(__lowhigh2highlow(__shfl_sync(1, doubled, 0)));
  copies[0] = *two;
  copies[1] = __halves2half2(__low2half(doubled), __high2half(*two));
  const float4 four = *floats;
  out[2] = four.x + four.y;
  const Four scaled = *native * 2;
  out[3] = scaled.x + scaled.wzyx.z;
  out[4] = (*word & 0xffff) + (*word >> 8 & 0xf) + static_cast<short>(*word) + (*word << 16);
  out[5] = swapped(*pair, depth).first;
  const bool wanted = depth < 0;
  out[6] = wanted & (pair->second > 0);
  Four sum = {};
  for (int i = 0; i < depth; ++i) sum += *native;
  out[7] = sum.y;
}

// Keys past `length` are unwritten. Each score depends on one key, which ldmatrix has packed beside others.
__global__ void masked_scores(int length, int used, __half* out) {
  __shared__ alignas(16) __half keys[16][8];
  const int lane = threadIdx.x;
  for (int key = 0; lane < 16 && key < length; ++key) keys[lane][key] = 1;
  __syncwarp();
  unsigned low, high, scores = 0, more = 0;
  const auto row = static_cast<unsigned>(__cvta_generic_to_shared(keys[lane % 16]));
  asm("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(low), "=r"(high) : "r"(row));  // error: uninitialized-read
  asm("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %2, %2, %2}, {%3, %4}, {%0, %1};"
      : "+r"(scores), "+r"(more)
      : "r"(0x3c003c00), "r"(low), "r"(high));
  for (int i = 0; i < 2; ++i) {
    if (lane % 4 * 2 + i < used) out[2 * lane + i] = __ushort_as_half(i == 0 ? scores : scores >> 16);
  }
}

template <class T>
T* half_written() {
  T* data = unwritten<T>(1);
  cudaMemset(data, 0, sizeof(T) / 2);
  return data;
}

bool fixed = false;

template <class T>
T* input() {
  return fixed ? zeros<T>(8) : unwritten<T>(8);
}

int main(int argc, char**) {
  fixed = argc > 1;
  int* out = zeros<int>(64);
  narrow_types<<<1, 1>>>(input<__half>(), input<__half2>(), input<__nv_bfloat16>(), input<__nv_bfloat162>());
  vector_types<<<1, 1>>>(input<float4>(), input<uchar4>(), input<int2>(), input<Four>());
  through_an_array<<<1, 1>>>(input<__half>(), input<uint4>(), 8);
  stored_by_ptx<<<1, 1>>>(input<unsigned>(), input<unsigned>());
  calls<<<1, 1>>>(input<int>(), out, 2);
  copied_by_a_kernel<<<1, 1>>>(input<int4>(), out);
  int* copy = zeros<int>(1);
  cudaMemcpy(copy, input<int>(), sizeof(int), cudaMemcpyDeviceToDevice);
  copied_by_the_host<<<1, 1>>>(copy, out);
  int* pooled = nullptr;
  cudaMallocAsync(&pooled, sizeof(int), nullptr);
  from_a_pool<<<1, 1>>>(fixed ? copy : pooled, out);
  written_halves<<<1, 1>>>(half_written<__half2>(), half_written<float4>(), half_written<Four>(),
                           half_written<unsigned>(), half_written<Pair>(), zeros<float>(8), zeros<__half2>(2), 2);
  masked_scores<<<1, 32>>>(5, fixed ? 5 : 6, zeros<__half>(64));
  cudaDeviceSynchronize();
}
