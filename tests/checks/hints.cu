// Faults whose hints must name the cause. The first argument names the case. With a second, the case follows its hint.
#include <cuda_pipeline.h>

#include <cassert>
#include <cuda/barrier>
#include <string_view>

#include "support.cuh"

__global__ void next_iteration(int* out, bool fixed) {
  __shared__ int slot;
  for (int i = 0; i < 3; ++i) {
    if (threadIdx.x == 0) slot = i;  // next-iteration
    __syncthreads();
    out[threadIdx.x] += slot;
    if (fixed) __syncthreads();
  }
}

__global__ void next_iteration_of_a_warp(int* out, bool fixed) {
  __shared__ int slot;
  for (int i = 0; i < 3; ++i) {
    if (threadIdx.x == 0) slot = i;  // next-iteration-of-a-warp
    __syncwarp();
    out[threadIdx.x] += slot;
    if (fixed) __syncwarp();
  }
}

__device__ int fetch(const int* slot) {
  return *slot;  // helper
}

__global__ void through_a_helper(int* out, bool fixed) {
  __shared__ int slot;
  __syncthreads();
  if (threadIdx.x == 0) slot = 1;
  if (fixed) __syncthreads();
  out[threadIdx.x] = fetch(&slot);
}

__global__ void under_one_condition(int* data, int count, bool fixed) {
  if (fixed) {
    if (threadIdx.x < count) data[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x < count) data[64 + threadIdx.x] = data[count - 1 - threadIdx.x];
  } else if (threadIdx.x < count) {
    data[threadIdx.x] = 1;  // divergent-branch
    data[64 + threadIdx.x] = data[count - 1 - threadIdx.x];
  }
  __syncthreads();
}

__global__ void in_a_strided_loop(int* data, int count, bool fixed) {
  for (int first = 0; fixed && first < count; first += blockDim.x) {
    const int i = first + threadIdx.x;
    if (i < count) data[i] = 1;
    __syncthreads();
    if (i < count) data[128 + i] = data[i ^ 1];
  }
  for (int i = threadIdx.x; !fixed && i < count; i += blockDim.x) {
    data[i] = 1;  // divergent-loop
    data[128 + i] = data[i ^ 1];
  }
}

__global__ void under_a_uniform_condition(int* data, int count, bool fixed) {
  assert(threadIdx.x < count);
  if (blockIdx.x < count) {
    data[threadIdx.x] = 1;  // uniform-branch
    if (fixed) __syncthreads();
    data[64 + threadIdx.x] = data[threadIdx.x ^ 32];
  }
}

__global__ void test_then_update(int* best, bool fixed) {
  const int value = blockIdx.x + 1;
  if (fixed && cuda::atomic_ref<int, cuda::thread_scope_device>(*best).load(cuda::memory_order_relaxed) >= value) return;
  if (!fixed && *best >= value) return;  // atomic-load
  atomicMax(best, value);
}

__global__ void update_then_read(int* total, bool fixed) {
  atomicAdd(total, 1);
  if (fixed) __syncthreads();
  total[1 + threadIdx.x] = *total;  // barrier-after-atomic
}

__global__ void wait_after_the_barrier(int* data, bool fixed) {
  __shared__ int slot;
  if (threadIdx.x == 0) __pipeline_memcpy_async(&slot, data, sizeof slot);  // async-wait
  __pipeline_commit();
  if (fixed) __pipeline_wait_prior(0);
  __syncthreads();
  __pipeline_wait_prior(0);
  data[1 + threadIdx.x] = slot;
}

__global__ void source_reused(int* data, bool fixed) {
  __shared__ int slot;
  __pipeline_memcpy_async(&slot, data, sizeof slot);
  __pipeline_commit();
  if (fixed) __pipeline_wait_prior(0);
  *data = 1;  // async-source
  __pipeline_wait_prior(0);
}

__global__ void stale(int* data, bool fixed) {
  if (threadIdx.x == 0) data[0] = 1;
  __syncthreads();
  data[1 + threadIdx.x] = fixed ? *data : __ldg(data);  // non-coherent
}

__global__ void in_place(int* out, const int* __restrict__ in) {
  out[0] = 1;
  out[1] = in[0];  // restrict
}

__global__ void reduction(int* data, bool fixed) {
  if (blockIdx.x == 0) {
    data[0] = 1;
    __threadfence();
    atomicAdd(data + 1, 1);
    return;
  }
  if (!fixed) asm volatile("red.add.u32 [%0], 0;" ::"l"(data + 1));
  while (fixed && atomicAdd(data + 1, 0) == 0) {
  }
  __threadfence();
  data[2] = data[0];  // red
}

__global__ void lost_update(int* total, bool fixed) {
  if (fixed) atomicAdd(total, 1);
  if (!fixed) *total += 1;  // lost-update
}

__global__ void lost_update_in_steps(int* total, bool fixed) {
  if (fixed) atomicAdd(total, 1);
  if (fixed) return;
  const int old = total[threadIdx.x / 2];  // lost-update-in-steps
  total[threadIdx.x / 2] = old + 1;
}

__global__ void stencil(int* out, const int* in) {
  out[blockIdx.x] = in[blockIdx.x + 1];  // in-place-stencil
}

__global__ void too_few_arrivals(bool fixed) {
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  if (threadIdx.x == 0) init(&ready, fixed ? 40 : 64);
  __syncthreads();
  if (threadIdx.x < 40) ready.arrive_and_wait();  // pending-count
}

__global__ void arrives_early(int* data, bool fixed) {
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  if (threadIdx.x == 0) init(&ready, 64);
  __syncthreads();
  if (fixed) data[threadIdx.x] = 1;
  auto token = ready.arrive();
  if (!fixed) data[threadIdx.x] = 1;  // early-arrival
  ready.wait(std::move(token));
  data[64 + threadIdx.x] = data[threadIdx.x ^ 32];
}

__global__ void wrong_parity(bool fixed) {
  __shared__ cuda::barrier<cuda::thread_scope_block> ready;
  init(&ready, 1);
  static_cast<void>(ready.arrive());
  ready.wait_parity(!fixed);  // parity
}

__global__ void wrong_count(bool fixed) {
  if (threadIdx.x < 64) asm volatile("bar.sync 1, %0;" ::"r"(fixed ? 64 : 96));  // barrier-count
  __syncthreads();
}

__global__ void part_of_a_warp(bool fixed) {
  if (threadIdx.x < (fixed ? 32 : 16)) asm volatile("bar.sync 1, 32;");  // part-of-a-warp
  __syncthreads();
}

__global__ void two_numbers(bool fixed) {
  asm volatile("bar.sync %0;" ::"r"(fixed ? 1 : 1 + threadIdx.x / 32));  // barrier-numbers
}

__global__ void never_set(int* flag, bool fixed) {
  while (!fixed && atomicAdd(flag, 0) == 0) {  // unknown-cause
  }
}

template <class Function>
__global__ void call(Function function) {
  function();
}

struct Scaler {
  int* data = zeros<int>(1);
  int factor = 2;

  __device__ int scaled() const {
    return factor;  // captured-this
  }
  void run(bool fixed) {
    if (fixed) call<<<1, 1>>>([*this] __device__ { *data = scaled(); });
    if (!fixed) call<<<1, 1>>>([=, out = data] __device__ { *out = scaled(); });
  }
};

int main(int argc, char** argv) {
  const std::string_view name = argv[1];
  const bool fixed = argc > 2;
  int* const data = zeros<int>(256);
  if (name == "next-iteration") next_iteration<<<1, 64>>>(data, fixed);
  if (name == "next-iteration-of-a-warp") next_iteration_of_a_warp<<<1, 32>>>(data, fixed);
  if (name == "helper") through_a_helper<<<1, 64>>>(data, fixed);
  if (name == "divergent-branch") under_one_condition<<<1, 64>>>(data, 50, fixed);
  if (name == "divergent-loop") in_a_strided_loop<<<1, 64>>>(data, 100, fixed);
  if (name == "uniform-branch") under_a_uniform_condition<<<1, 64>>>(data, 64, fixed);
  if (name == "atomic-load") test_then_update<<<4, 1>>>(data, fixed);
  if (name == "barrier-after-atomic") update_then_read<<<1, 64>>>(data, fixed);
  if (name == "async-wait") wait_after_the_barrier<<<1, 64>>>(data, fixed);
  if (name == "async-source") source_reused<<<1, 1>>>(data, fixed);
  if (name == "non-coherent") stale<<<1, 64>>>(data, fixed);
  if (name == "restrict") in_place<<<1, 1>>>(data, fixed ? data + 2 : data);
  if (name == "red") reduction<<<2, 1>>>(data, fixed);
  if (name == "lost-update") lost_update<<<2, 64>>>(data, fixed);
  if (name == "lost-update-in-steps") lost_update_in_steps<<<1, 64>>>(data, fixed);
  if (name == "in-place-stencil") stencil<<<4, 1>>>(fixed ? data + 8 : data, data);
  if (name == "pending-count") too_few_arrivals<<<1, 64>>>(fixed);
  if (name == "early-arrival") arrives_early<<<1, 64>>>(data, fixed);
  if (name == "parity") wrong_parity<<<1, 1>>>(fixed);
  if (name == "barrier-count") wrong_count<<<1, 96>>>(fixed);
  if (name == "part-of-a-warp") part_of_a_warp<<<1, 32>>>(fixed);
  if (name == "barrier-numbers") two_numbers<<<1, 64>>>(fixed);
  if (name == "unknown-cause") never_set<<<1, 1>>>(data, fixed);
  if (name == "captured-this") Scaler().run(fixed);
  cudaDeviceSynchronize();
}
