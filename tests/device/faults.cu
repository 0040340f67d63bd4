// Misuses of the device libraries. Each marked line must be named by an error of that kind, and nothing else may be
// reported. With any argument, the program repairs itself and must be silent.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cuda_awbarrier_primitives.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

constexpr int threads = 128;

__device__ int input[threads], output[threads];

__global__ void tile_sync_orders_only_its_members(bool fixed) {
  __shared__ int values[threads];
  values[threadIdx.x] = 1;
  cg::tiled_partition<8>(cg::this_thread_block()).sync();
  output[threadIdx.x] = values[threadIdx.x ^ (fixed ? 4 : 8)];  // fault: race
}

__global__ void large_tile_sync_orders_only_its_members(bool fixed) {
  __shared__ int values[threads];
  values[threadIdx.x] = 1;
  cg::tiled_partition<64>(cg::this_thread_block()).sync();
  output[threadIdx.x] = values[threadIdx.x ^ (fixed ? 32 : 64)];  // fault: race
}

__global__ void arrival_is_no_wait(bool fixed) {
  __shared__ __mbarrier_t barrier;
  __shared__ int values[threads];
  if (threadIdx.x == 0) __mbarrier_init(&barrier, threads);
  __syncthreads();
  values[threadIdx.x] = 1;
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (fixed && !__mbarrier_test_wait(&barrier, token)) {
  }
  output[threadIdx.x] = values[threadIdx.x ^ 1];  // fault: race
}

__global__ void reduce_orders_nothing(bool fixed) {
  __shared__ float values[threads];
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  values[threadIdx.x] = 1;
  const float total = cg::reduce(warp, 1.0f, cg::plus<float>());
  if (fixed) warp.sync();
  output[threadIdx.x] = total + values[threadIdx.x ^ 1];  // fault: race
}

__global__ void group_copy_needs_its_wait(bool fixed) {
  __shared__ int values[threads];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, values, input, sizeof values);
  fixed ? cg::wait(block) : block.sync();
  output[threadIdx.x] = values[threadIdx.x];  // fault: race
  cg::wait(block);
}

__global__ void newest_batch_is_still_pending(bool fixed) {
  __shared__ int values[2][threads];
  for (auto& batch : values) {
    __pipeline_memcpy_async(&batch[threadIdx.x], &input[threadIdx.x], sizeof(int));
    __pipeline_commit();
  }
  __pipeline_wait_prior(1);
  output[threadIdx.x] = values[fixed ? 0 : 1][threadIdx.x];  // fault: race
  __pipeline_wait_prior(0);
}

__global__ void shared_pipeline_needs_its_wait(bool fixed) {
  __shared__ int values[threads];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
  const cg::thread_block block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(block, values, input, sizeof values, pipeline);
  pipeline.producer_commit();
  if (fixed) pipeline.consumer_wait();
  output[threadIdx.x] = values[threadIdx.x];  // fault: race
}

__global__ void work_after_arrival_is_unordered(bool fixed) {
  __shared__ int values[threads];
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  if (threadIdx.x == 0) init(&barrier, threads);
  values[threadIdx.x] = 0;
  __syncthreads();
  if (fixed) values[threadIdx.x] = 1;
  auto token = barrier.arrive();
  if (!fixed) values[threadIdx.x] = 1;
  barrier.wait(std::move(token));
  output[threadIdx.x] = values[threadIdx.x ^ 64];  // fault: race
}

__global__ void byte_atomics_touch_one_byte(bool fixed) {
  __shared__ unsigned char flags[4];
  if (threadIdx.x < 4) flags[threadIdx.x] = 0;
  __syncthreads();
  cuda::atomic_ref<unsigned char, cuda::thread_scope_block>(flags[0]).fetch_or(1);
  if (threadIdx.x == 0) flags[fixed ? 1 : 0] = 2;  // fault: race
}

__global__ void matrix_load_is_bounded(bool fixed) {
  __shared__ __align__(32) __half matrix[16 * 16];
  matrix[threadIdx.x] = matrix[threads + threadIdx.x] = 1.0f;
  __syncthreads();
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> part;
  wmma::load_matrix_sync(part, matrix, fixed ? 16 : 24);  // fault: out-of-bounds
}

// Intrinsics compute without branching, so an unwritten operand matters only if the result is used.
__global__ void dropped_results_use_nothing(bool fixed) {
  __shared__ int unwritten[threads];
  const int x = unwritten[threadIdx.x];  // fault: uninitialized-read
  const int y = max(abs(x), 1) + __clz(x) + __ffs(x) + __vaddus4(x, 1) + __half2int_rn(__float2half(fmaxf(x, 0)));
  if (!fixed) output[threadIdx.x] = y;
}

__global__ void second_results_are_checked(bool fixed) {
  frexpf(threadIdx.x, &output[fixed ? threadIdx.x : 0]);  // fault: race
}

int main(int argc, char**) {
  void (*const kernels[])(bool) = {tile_sync_orders_only_its_members,
                                   large_tile_sync_orders_only_its_members,
                                   arrival_is_no_wait,
                                   reduce_orders_nothing,
                                   group_copy_needs_its_wait,
                                   newest_batch_is_still_pending,
                                   shared_pipeline_needs_its_wait,
                                   work_after_arrival_is_unordered,
                                   byte_atomics_touch_one_byte,
                                   matrix_load_is_bounded,
                                   dropped_results_use_nothing,
                                   second_results_are_checked};
  for (const auto kernel : kernels) kernel<<<1, threads>>>(argc > 1);
  return cudaDeviceSynchronize();
}
