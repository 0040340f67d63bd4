// What split and counted barriers order, and when an asynchronous copy ends.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/barrier>
#include <cuda/pipeline>

#include "support.cuh"

namespace cg = cooperative_groups;

template <cuda::thread_scope scope>
using Barrier = cuda::barrier<scope>;
using BlockBarrier = Barrier<cuda::thread_scope_block>;

// With -DWIDE, barriers in global memory have device scope, which another mechanism serves.
#ifdef WIDE
constexpr cuda::thread_scope kScope = cuda::thread_scope_device;
#else
constexpr cuda::thread_scope kScope = cuda::thread_scope_block;
#endif

__device__ void use(int value) { static_cast<void>(value); }

// Lets the other threads of the block run up to their next wait, and orders nothing.
__device__ void dawdle(int* counter, int others) {
  while (atomicAdd(counter, 0) < others) {
  }
}

template <cuda::thread_scope scope>
__global__ void last_to_arrive(Barrier<scope>* barrier, int* data, bool fixed) {
  if (threadIdx.x == 0) init(barrier, 2);
  __syncthreads();
  if (threadIdx.x == 0) {
    data[0] = 1;  // fault: race
    static_cast<void>(barrier->arrive());
    atomicAdd(data + 1, 1);
  } else {
    dawdle(data + 1, 1);
    auto token = barrier->arrive();
    if (fixed) barrier->wait(std::move(token));
    use(data[0]);  // fault: race
  }
}

template <cuda::thread_scope scope>
__global__ void late_wait(Barrier<scope>* barrier, int* data, bool fixed) {
  if (threadIdx.x == 0) init(barrier, 2);
  __syncthreads();
  auto token = barrier->arrive();
  if (threadIdx.x == 0) {
    barrier->wait(std::move(token));
    data[0] = 1;  // fault: race
    static_cast<void>(barrier->arrive());
    atomicAdd(data + 1, 1);
  } else {
    dawdle(data + 1, 1);
    barrier->wait(std::move(token));
    if (fixed) barrier->arrive_and_wait();
    use(data[0]);  // fault: race
  }
}

__device__ bool test_wait(unsigned barrier) {
  unsigned done = 0;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.parity.shared.b64 p, [%1], 0; selp.u32 %0, 1, 0, p; }" : "=r"(done) : "r"(barrier));
  return done != 0;
}

__global__ void failed_wait(int* data, bool fixed) {
  __shared__ unsigned long long word;
  const unsigned barrier = __cvta_generic_to_shared(&word);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(barrier), "r"(fixed ? 1 : 2));
  __syncthreads();
  if (threadIdx.x == 0) {
    data[0] = 1;  // fault: race
    asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier));
    atomicAdd(data + 1, 1);
  } else {
    dawdle(data + 1, 1);
    test_wait(barrier);
    use(data[0]);  // fault: race
  }
}

__global__ void failed_exchange(int* data, bool fixed) {
  cuda::atomic_ref<int, cuda::thread_scope_device> flag(data[2]);
  if (threadIdx.x == 0) {
    data[0] = 1;  // fault: race
    flag.store(1, cuda::memory_order_release);
    atomicAdd(data + 1, 1);
  } else {
    dawdle(data + 1, 1);
    int expected = fixed ? 1 : 0;
    flag.compare_exchange_strong(expected, 2, cuda::memory_order_acquire, cuda::memory_order_relaxed);
    use(data[0]);  // fault: race
  }
}

struct Sum {
  int* values;
  __device__ void operator()() const noexcept { values[2] = values[0] + values[1]; }
};

__global__ void completion(int* data) {
  __shared__ __align__(8) char storage[sizeof(cuda::barrier<cuda::thread_scope_block, Sum>)];
  auto* barrier = reinterpret_cast<cuda::barrier<cuda::thread_scope_block, Sum>*>(storage);
  if (threadIdx.x == 0) init(barrier, 2, Sum{data});
  __syncthreads();
  for (int round = 1; round < 4; ++round) {
    data[threadIdx.x] = round;
    barrier->arrive_and_wait();
    if (data[2] != 2 * round) __trap();
  }
}

__global__ void between_the_steps(int* data, bool fixed) {
  const auto cluster = cg::this_cluster();
  if (fixed) data[threadIdx.x] = 1;
  auto token = cluster.barrier_arrive();
  if (!fixed) data[threadIdx.x] = 1;  // fault: race
  cluster.barrier_wait(std::move(token));
  use(data[threadIdx.x ^ 1]);  // fault: race
}

__global__ void rounds_of_a_grid(int* data) {
  const auto grid = cg::this_grid();
  for (int round = 0; round < 4; ++round) {
    data[round % 2 * 128 + grid.thread_rank()] = round;
    auto token = grid.barrier_arrive();
    __syncthreads();
    grid.barrier_wait(std::move(token));
    if (data[round % 2 * 128 + (grid.thread_rank() ^ 64)] != round) __trap();
    if (round == 1) grid.sync();
  }
}

__global__ void arrival_ends_no_copy(const int* in, bool fixed) {
  __shared__ int tile[2];
  __shared__ BlockBarrier barrier;
  if (threadIdx.x == 0) init(&barrier, 2);
  __syncthreads();
  cuda::memcpy_async(tile + threadIdx.x, in, sizeof(int), barrier);  // fault: race
  auto token = barrier.arrive();
  // One thread's wait is enough, if a barrier follows it.
  if (fixed && threadIdx.x == 1) barrier.wait(std::move(token));
  __syncthreads();
  use(tile[threadIdx.x]);  // fault: race
}

__global__ void wrong_stage(const int* in, bool fixed) {
  __shared__ int tiles[2][64];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int fetched = 0, used = 0; used < 5; ++used) {
    for (; fetched < used + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, tiles[fetched % 2], in, sizeof tiles[0], pipeline);  // fault: race
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    use(tiles[(used + (fixed ? 0 : 1)) % 2][threadIdx.x ^ 32]);  // fault: race
    pipeline.consumer_release();
  }
}

// The copies arrive by themselves, and so does the part that is filled with zeros.
__global__ void copies_arrive(const int* in, bool fixed) {
  __shared__ __align__(8) int tile[2];
  __shared__ unsigned long long word;
  const unsigned barrier = __cvta_generic_to_shared(&word), to = __cvta_generic_to_shared(tile);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(barrier));
  __syncthreads();
  if (threadIdx.x == 0) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, 4;" ::"r"(to), "l"(in));  // fault: race
    asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(barrier));
  }
  if (!fixed) __syncthreads();
  while (fixed && !test_wait(barrier)) {
  }
  use(tile[1]);  // fault: race
}

__global__ void source_reused(int* staging, bool fixed) {
  __shared__ int tile[2];
  for (int i = 0; i < 2; ++i) {
    *staging = 7;                                          // fault: race
    __pipeline_memcpy_async(tile + i, staging, sizeof(int));  // fault: race
    __pipeline_commit();
    if (fixed) __pipeline_wait_prior(0);
  }
  __pipeline_wait_prior(0);
}

__global__ void source_reused_by_another(int* staging, bool fixed) {
  __shared__ int tile;
  if (threadIdx.x == 0) __pipeline_memcpy_async(&tile, staging, sizeof(int));  // fault: race
  __pipeline_commit();
  if (fixed) __pipeline_wait_prior(0);
  __syncthreads();
  __pipeline_wait_prior(0);
  if (threadIdx.x == 1) *staging = 1;  // fault: race
}

__global__ void fence_is_no_warp_barrier(bool fixed) {
  __shared__ volatile int sums[32];
  sums[threadIdx.x] = 1;
  __syncthreads();
  for (int distance = 16; distance != 0; distance /= 2) {
    if (threadIdx.x < distance) sums[threadIdx.x] += sums[threadIdx.x + distance];  // fault: race
    __threadfence_block();
    if (fixed) __syncwarp();
  }
}

// A load that acquires a release makes a flag, with no loop around it.
__global__ void flag_read_once(volatile int* flag, int* data) {
  if (threadIdx.x == 0) {
    data[0] = 1;
    __threadfence();
    *flag = 1;
    atomicAdd(data + 1, 1);
  } else {
    dawdle(data + 1, 1);
    if (*flag == 0) return;
    __threadfence();
    use(data[0]);
  }
}

// So does a load that decides its loop by way of shared memory.
__global__ void flag_relayed(volatile int* flag) {
  __shared__ int stop;
  if (blockIdx.x == 1 && threadIdx.x == 0) *flag = 1;
  do {
    __syncthreads();
    if (threadIdx.x == 0) stop = *flag;
    __syncthreads();
  } while (stop == 0);
}

// Half of each warp has exited, and a warp that only signals does so twice before anyone waits.
__global__ void warps_count_whole(int* data) {
  if (threadIdx.x % 2 == 1) return;
  for (int round = 0; round < 2; ++round) {
    if (threadIdx.x < 32) {
      data[round * 32 + threadIdx.x] = round + 1;
      asm volatile("bar.arrive %0, 64;" ::"r"(1 + round));
    } else if (threadIdx.x < 64) {
      asm volatile("bar.sync %0, 64;" ::"r"(1 + round));
      if (data[round * 32 + (threadIdx.x - 32 ^ 2)] != round + 1) __trap();
    }
  }
  __syncthreads();
}

__global__ void two_roles(bool fixed) {
  if (threadIdx.x < 32) {
    if (fixed) __barrier_sync(1);
    if (!fixed) asm volatile("barrier.sync.aligned 1;");  // fault: barrier-divergence
  } else {
    if (fixed) asm volatile("barrier.sync 1;");
    if (!fixed) asm volatile("bar.sync 1;");  // fault: barrier-divergence
  }
}

__global__ void count(int* total) {
  cuda::atomic_ref<int>(*total).fetch_add(1);  // fault: race
}

template <cuda::thread_scope scope>
void try_scope(bool fixed) {
  last_to_arrive<<<1, 2>>>(zeros<Barrier<scope>>(1), zeros<int>(2), fixed);
  late_wait<<<1, 2>>>(zeros<Barrier<scope>>(1), zeros<int>(2), fixed);
}

int main(int argc, char** argv) {
  const bool fixed = argc > 1;
  try_scope<kScope>(fixed);
  failed_wait<<<1, 2>>>(zeros<int>(2), fixed);
  failed_exchange<<<1, 2>>>(zeros<int>(3), fixed);
  completion<<<1, 2>>>(zeros<int>(3));
  between_the_steps<<<1, 2>>>(zeros<int>(2), fixed);
  int* data = zeros<int>(256);
  void* arguments[] = {&data};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(rounds_of_a_grid), 2, 64, arguments);
  arrival_ends_no_copy<<<1, 2>>>(zeros<int>(1), fixed);
  wrong_stage<<<1, 64>>>(zeros<int>(64), fixed);
  copies_arrive<<<1, 2>>>(zeros<int>(2), fixed);
  source_reused<<<1, 1>>>(zeros<int>(1), fixed);
  source_reused_by_another<<<1, 2>>>(zeros<int>(1), fixed);
  fence_is_no_warp_barrier<<<1, 32>>>(fixed);
  flag_read_once<<<1, 2>>>(zeros<int>(1), zeros<int>(2));
  flag_relayed<<<2, 64>>>(zeros<int>(1));
  warps_count_whole<<<1, 96>>>(zeros<int>(64));
  two_roles<<<1, 64>>>(fixed);

  int* total = nullptr;
  static_cast<void>(fixed ? cudaMallocManaged(&total, sizeof(int)) : cudaMallocHost(&total, sizeof(int)));
  *total = 0;
  count<<<1, 1>>>(total);
  cuda::atomic_ref<int>(*total).fetch_add(1);  // fault: race
  return cudaDeviceSynchronize();
}
