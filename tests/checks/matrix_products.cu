// Faults around wgmma, and what their reports say.
#include <string_view>

#include "hopper.cuh"

namespace {

constexpr int kThreads = 128, kWords = 64;

// B has two core matrices, 128 bytes apart. The low bits of a generic address serve as its shared address.
__device__ std::uint64_t describe(const int* b) { return reinterpret_cast<std::uintptr_t>(b) % (1 << 18) / 16 | 128 / 16 << 16; }

// A is all zeros, in registers.
#define MULTIPLY(sums, b)                                                                                        \
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, {%4, %4, %4, %4}, %5, 1, 1, 1, 0;" \
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                      \
               : "r"(0), "l"(describe(b))                                                                          \
               : "memory")
#define FENCE() PTX("wgmma.fence.sync.aligned")
#define COMMIT() PTX("wgmma.commit_group.sync.aligned")
#define WAIT_GROUP(pending) PTX("wgmma.wait_group.sync.aligned " #pending)
#define OPERANDS                                  \
  alignas(128) __shared__ int b[kWords];          \
  float sums[4] = {};                             \
  if (threadIdx.x < kWords) b[threadIdx.x] = 0;   \
  PTX("fence.proxy.async");                       \
  __syncthreads()

__global__ void sums_read_early(float* out, bool fixed) {
  OPERANDS;
  FENCE();
  MULTIPLY(sums, b);
  COMMIT();
  WAIT_GROUP(1);
  if (fixed) WAIT_GROUP(0);
  out[threadIdx.x] = sums[2];  // error: race, says: committed it, but no wait has covered it
  WAIT_GROUP(0);
}

__device__ void multiply(float* sums, const int* b) { MULTIPLY(sums, b); }

__global__ void sums_behind_a_pointer(float* out, bool fixed) {
  OPERANDS;
  const float* last = sums + 3;
  FENCE();
  multiply(sums, b);
  COMMIT();
  if (fixed) WAIT_GROUP(0);
  out[threadIdx.x] = *last;  // error: race, says: committed it, but no wait has covered it
  WAIT_GROUP(0);
}

__global__ void sums_scaled_without_fence(float* out, bool fixed) {
  OPERANDS;
  for (int step = 0; step < 2; ++step) {
    if (fixed || step == 0) FENCE();
    MULTIPLY(sums, b);
    COMMIT();
    WAIT_GROUP(0);
    sums[1] *= 2;  // error: race, says: put wgmma.fence
  }
  out[threadIdx.x] = sums[1];
}

__global__ void no_proxy_fence(bool fixed) {
  OPERANDS;
  if (threadIdx.x == 70) b[40] = 0;
  if (fixed) PTX("fence.proxy.async");
  __syncthreads();
  FENCE();
  MULTIPLY(sums, b);  // error: race, says: no fence.proxy.async lies between
  COMMIT();
  WAIT_GROUP(0);
}

// The fence serves only the stores that happen before it.
__global__ void fence_by_another_thread(bool fixed) {
  OPERANDS;
  if (threadIdx.x == 70) b[40] = 0;
  if (fixed) __syncthreads();
  if (threadIdx.x == 0) PTX("fence.proxy.async");
  __syncthreads();
  FENCE();
  MULTIPLY(sums, b);  // error: race, says: in each thread that makes them
  COMMIT();
  WAIT_GROUP(0);
}

__global__ void not_committed(bool fixed) {
  OPERANDS;
  FENCE();
  MULTIPLY(sums, b);
  if (fixed) COMMIT();
  WAIT_GROUP(0);
  __syncthreads();
  if (threadIdx.x == 0) b[0] = 1;  // error: race, says: has not committed it
  __syncthreads();
  COMMIT();
  WAIT_GROUP(0);
}

// Two warpgroups share B. The second's wait says nothing to the first.
__global__ void another_warpgroup(bool fixed) {
  OPERANDS;
  FENCE();
  MULTIPLY(sums, b);
  COMMIT();
  WAIT_GROUP(0);
  if (fixed) __syncthreads();
  PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait");
  if (threadIdx.x == 0) b[0] = 1;  // error: race, says: has waited for it, but nothing orders
}

__global__ void half_an_operand(float* out, bool fixed) {
  alignas(128) __shared__ int b[kWords];
  float sums[4] = {};
  if (threadIdx.x < (fixed ? kWords : kWords / 2)) b[threadIdx.x] = 0;
  PTX("fence.proxy.async");
  __syncthreads();
  FENCE();
  MULTIPLY(sums, b);  // error: uninitialized-read
  COMMIT();
  WAIT_GROUP(0);
  out[threadIdx.x] = sums[0] + 1;
}

__global__ void descriptor_past_the_end(bool fixed) {
  OPERANDS;
  FENCE();
  MULTIPLY(sums, b + (fixed ? 0 : 4));  // error: out-of-bounds
  COMMIT();
  WAIT_GROUP(0);
}

__global__ void three_warps(bool fixed) {
  OPERANDS;
  if (!fixed && threadIdx.x >= 96) return;
  FENCE();
  MULTIPLY(sums, b);  // error: deadlock, says: warp 3 does not come
  COMMIT();
  WAIT_GROUP(0);
}

}  // namespace

int main(int argc, char** argv) {
  const bool fixed = argc > 1 && std::string_view(argv[1]) == "fixed";
  float* out = zeros<float>(kThreads);
  sums_read_early<<<1, kThreads>>>(out, fixed);
  sums_behind_a_pointer<<<1, kThreads>>>(out, fixed);
  sums_scaled_without_fence<<<1, kThreads>>>(out, fixed);
  no_proxy_fence<<<1, kThreads>>>(fixed);
  fence_by_another_thread<<<1, kThreads>>>(fixed);
  not_committed<<<1, kThreads>>>(fixed);
  another_warpgroup<<<1, 2 * kThreads>>>(fixed);
  half_an_operand<<<1, kThreads>>>(out, fixed);
  descriptor_past_the_end<<<1, kThreads>>>(fixed);
  three_warps<<<1, kThreads>>>(fixed);
  cudaDeviceSynchronize();
}
