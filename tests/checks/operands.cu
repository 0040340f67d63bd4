// What instructions ask of their addresses: an alignment, a state space, and data that the launch does not write.
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/barrier>

#include "support.cuh"

namespace wmma = nvcuda::wmma;

__constant__ int table[4];

__device__ unsigned window_address(const void* address) { return __cvta_generic_to_shared(address); }

__global__ void copies(float* global, int shift) {
  __shared__ __align__(16) float tile[64];
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(window_address(tile + shift)), "l"(global));  // fault: misaligned
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"(window_address(tile + 8)), "l"(global + shift));  // fault: misaligned
  // Nothing is read from this source.
  asm volatile("cp.async.ca.shared.global [%0], [%1], 8, 0;" ::"r"(window_address(tile + 12)), "l"(global + 1));
  __pipeline_memcpy_async(tile + 16, global + shift, 16);  // fault: misaligned
  __pipeline_memcpy_async(shift != 0 ? global + 32 : tile + 24, global, 16);  // fault: invalid-pointer
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __pipeline_memcpy_async(tile + 28, shift != 0 ? tile + 16 : global, 16);  // fault: invalid-pointer
  __shared__ cuda::barrier<cuda::thread_scope_block> done;
  init(&done, 1);
  cuda::memcpy_async(tile + 32 + shift, global, cuda::aligned_size_t<16>(32), done);  // fault: misaligned
  cuda::memcpy_async(tile + 49, global + 1, 12, done);
  done.arrive_and_wait();
}

__global__ void matrices(half* global, float* out, int shift) {
  __shared__ __align__(16) half tile[16 * 40];
  for (int i = threadIdx.x; i < 16 * 40; i += 32) tile[i] = 1;
  __syncwarp();
  unsigned part = 0;
  // Only the first eight lanes' addresses count.
  const unsigned row = window_address(tile + threadIdx.x * 8 + (threadIdx.x < 8 ? 2 * shift : 1));
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(part) : "r"(row));  // fault: misaligned
  const half* generic = (shift != 0 ? global : tile) + threadIdx.x * 8;
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(part) : "l"(generic));  // fault: invalid-pointer

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 32, 8, 16, half, wmma::row_major> narrow;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::load_matrix_sync(a, global + 8 * shift, 24);  // fault: misaligned
  wmma::load_matrix_sync(a, tile, 24 + 4 * shift);    // fault: misaligned
  wmma::load_matrix_sync(narrow, tile + 8, 24);
  wmma::fill_fragment(sums, 0);
  wmma::store_matrix_sync(out, sums, 20 + shift, wmma::mem_col_major);  // fault: misaligned
}

__global__ void spaces(float* global, int shift) {
  __shared__ __align__(16) float shared[8];
  float local[4] = {};
  for (float& each : shared) each = 0;
  float* const wrong = shift != 0 ? shared : global;
  atomicAdd(reinterpret_cast<float2*>(global + shift), {1, 1});  // fault: misaligned
  atomicAdd(reinterpret_cast<float4*>(wrong), {1, 1, 1, 1});     // fault: invalid-pointer
  asm volatile("red.global.add.v2.f32 [%0], {%1, %1};" ::"l"(global + shift), "f"(1.0F));  // fault: misaligned
  float value = __ldcg(wrong);                                                             // fault: invalid-pointer
  value += __ldg(shift != 0 ? local + shift : global + 8);                                 // fault: invalid-pointer
  __stcs(wrong, value + __ldg(table));                                                     // fault: invalid-pointer
  asm volatile("ld.global.f32 %0, [%1];" : "=f"(value) : "l"(wrong));                      // fault: invalid-pointer
  asm volatile("st.shared.f32 [%0], %1;" ::"l"(shift != 0 ? global : shared), "f"(value));  // fault: invalid-pointer
  const unsigned offset = shift != 0 ? reinterpret_cast<size_t>(global) : window_address(shared);
  asm volatile("st.shared.f32 [%0], %1;" ::"r"(offset), "f"(value));  // fault: invalid-pointer
  atomicAdd(local + shift, 1);
}

// Where a frame puts its locals must not decide the verdict.
__global__ void padded_with_a_local(const int* global, int* out, int shift) {
  const int first[5] = {shift}, second[5] = {shift}, third[5] = {shift};
  const int* from = threadIdx.x == 0 ? first : threadIdx.x == 1 ? second : threadIdx.x == 2 ? third : global;
  out[threadIdx.x] = int4(*reinterpret_cast<const int4*>(from + shift)).x;  // fault: misaligned
}

__global__ void own_write(int* data, const int* other) {
  data[threadIdx.x] = 1;  // fault: race
  __syncthreads();
  [[maybe_unused]] int seen = other[0];  // makes the word read-shared
  __syncthreads();
  seen = __ldg(other);  // fault: race
}

__global__ void own_atomic(int* data, const short* other) {
  atomicAdd(data, 1);  // fault: race
  short seen = 0;
  asm volatile("ld.global.nc.u16 %0, [%1];" : "=h"(seen) : "l"(other + 1));  // fault: race
}

__global__ void fetch(float* data, cudaTextureObject_t view) {
  data[0] = 1;                              // fault: race
  data[1] = tex1Dfetch<float>(view, 0);  // fault: race
}

__device__ int at(const int* from, int index) {
  return from[index];  // fault: race
}

__global__ void in_one_loop(int* out, const int* __restrict__ in, int count) {
  if (reinterpret_cast<size_t>(in) % 4 != 0) return;
  for (int i = 0; i < count; ++i) {
    out[i] = i;  // fault: race
    out[count + i] = at(in, i);
  }
}

__global__ void in_a_later_loop(int* out, const int* __restrict__ in, int count) {
  out[threadIdx.x] = 1;  // fault: race
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += in[i];  // fault: race
  out[count + threadIdx.x] = sum;
}

// These are legal: the read comes first, or the write is through the same pointer.
__global__ void in_place(int* out, const int* __restrict__ in, int count) {
  for (int i = 0; i < count; ++i) out[i] = in[i] + __ldg(in + i);
}

__global__ void through_a_copy(int* __restrict__ data, int** slot) {
  *slot = data;
  **slot = 1;
  (*slot)[1] = data[0];
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const int shift = fixed ? 0 : 1;
  copies<<<1, 1>>>(zeros<float>(64), shift);
  matrices<<<1, 32>>>(zeros<half>(1024), zeros<float>(1024), shift);
  spaces<<<1, 1>>>(zeros<float>(16), shift);
  padded_with_a_local<<<1, 4>>>(zeros<int>(8), zeros<int>(4), shift);

  int* const data = zeros<int>(64);
  int* const read = fixed ? zeros<int>(64) : data;
  own_write<<<1, 32>>>(data, read);
  own_atomic<<<1, 1>>>(data, reinterpret_cast<short*>(read));
  in_one_loop<<<1, 1>>>(data, read, 32);
  in_a_later_loop<<<1, 32>>>(data, read, 32);
  in_place<<<1, 1>>>(data, data, 32);
  through_a_copy<<<1, 1>>>(data, zeros<int*>(1));

  cudaResourceDesc resource{.resType = cudaResourceTypeLinear};
  resource.res.linear = {read, cudaCreateChannelDesc<float>(), 64};
  const cudaTextureDesc sampling{};
  cudaTextureObject_t view = 0;
  cudaCreateTextureObject(&view, &resource, &sampling, nullptr);
  fetch<<<1, 1>>>(reinterpret_cast<float*>(data), view);
  return cudaDeviceSynchronize();
}
