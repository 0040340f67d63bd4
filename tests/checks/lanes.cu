// Races and synchronisation faults inside one launch.
#include <cooperative_groups.h>

#include "support.cuh"

struct Fields {
  unsigned a : 4, b : 4;
  unsigned : 0;
  unsigned c : 4;
};

__device__ void meet() {
  __syncthreads();  // fault: barrier-divergence
}

__device__ void descend(int* cell, int levels, bool fixed) {
  if (levels > 0) descend(cell, levels - 1, fixed);
  if (fixed) __syncthreads();
  if (threadIdx.x == levels) *cell += 1;  // fault: race
}

__global__ void bit_fields(Fields* fields, bool fixed) {
  if (threadIdx.x == 0) fields->a = 1;            // fault: race
  if (threadIdx.x == 1 && !fixed) fields->b = 1;  // fault: race
  if (threadIdx.x == 2) fields->c = 1;
}

__global__ void same_value(int* flag, bool fixed) {
  if (!fixed || threadIdx.x == 0) *flag = 1;  // fault: race
}

__global__ void dead_read(int* data, bool fixed) {
  data[threadIdx.x] = 1;  // fault: race
  if (fixed) __syncthreads();
  [[maybe_unused]] const int unused = data[threadIdx.x ^ 1];  // fault: race
}

__global__ void late_in_a_strided_loop(int* data, int count, bool fixed) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    data[i == count - 1 && !fixed ? 70 : i] += 1;  // fault: race
  }
}

__global__ void after_an_unwritten_local(int* data, bool fixed) {
  int unwritten;
  if (fixed) unwritten = 0;
  if (unwritten > 3) data[2 + threadIdx.x] = 0;  // fault: uninitialized-read
  data[fixed ? threadIdx.x : 0] = 1;  // fault: race
}

__global__ void recursive(int* cell, bool fixed) { descend(cell, 2, fixed); }

__global__ void one_helper_two_calls(bool fixed) {
  if (fixed || threadIdx.x < 32) {
    meet();
  } else {
    meet();
  }
}

__global__ void vote_is_no_barrier(int* out, bool fixed) {
  __shared__ int cells[32];
  cells[threadIdx.x] = 1;  // fault: race
  if (fixed) __syncwarp();
  if (__all_sync(~0U, true)) out[threadIdx.x] = cells[31 - threadIdx.x];  // fault: race
}

__global__ void masks(int* out, bool fixed) {
  if (threadIdx.x < 16) out[threadIdx.x] = __shfl_sync(fixed ? 0xffff : ~0U, 1, 0);  // fault: warp-mask
  __syncthreads();
  if (threadIdx.x >= 20) return;
  const int above = __shfl_down_sync(~0U, 1, 4);  // fault: warp-mask
  if (!fixed || threadIdx.x < 16) out[threadIdx.x] = above;
}

__global__ void lock_step(int* out, bool fixed) {
  __shared__ int cells[32];
  volatile int* seen = cells;
  seen[threadIdx.x] = 1;  // fault: race
  if (fixed) __syncwarp();
  out[threadIdx.x] = seen[threadIdx.x ^ 1];  // fault: race
}

__global__ void locked(int* lock, int* total, bool fixed) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  if (fixed) __threadfence();
  *total += 1;  // fault: race
  __threadfence();
  atomicExch(lock, 0);
}

// The rest is always legal.
__global__ void waits_for_a_later_block(volatile int* flags, int* values) {
  if (threadIdx.x == 0) {
    const int next = blockIdx.x + 1;
    while (next < gridDim.x && flags[next] == 0) {
    }
    __threadfence();
    values[blockIdx.x] = next < gridDim.x ? values[next] + 1 : 0;
    __threadfence();
    flags[blockIdx.x] = 1;
  }
  __syncthreads();
}

__global__ void hand_made_grid_barrier(unsigned* arrived, int* values) {
  for (unsigned round = 1; round <= 4; ++round) {
    if (round % 2 == 1) values[blockIdx.x * blockDim.x + threadIdx.x] = round;
    if (round % 2 == 0 && values[(blockIdx.x + 1) % gridDim.x * blockDim.x + threadIdx.x] != round - 1) __trap();
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      atomicAdd(arrived, 1);
      while (atomicAdd(arrived, 0) < round * gridDim.x) {
      }
      __threadfence();
    }
    __syncthreads();
  }
}

__global__ void lanes_exit_in_turn(int* data) {
  for (unsigned step = 0; step < threadIdx.x / 3; ++step) {
    data[(threadIdx.x + step) % blockDim.x] += 1;
    __syncthreads();
  }
}

__global__ void backs_off(int* flag) {
  if (blockIdx.x == gridDim.x - 1) atomicExch(flag, 1);
  for (unsigned pause = 8; atomicAdd(flag, 0) == 0; pause = min(2 * pause, 256U)) __nanosleep(pause);
}

__global__ void compare_and_swap_loop(unsigned long long* total) {
  unsigned long long old = atomicAdd(total, 0ULL), assumed = 0;
  do {
    assumed = old;
    old = atomicCAS(total, assumed, assumed + 1);
  } while (old != assumed);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  bit_fields<<<1, 3>>>(zeros<Fields>(1), fixed);
  same_value<<<1, 2>>>(zeros<int>(1), fixed);
  dead_read<<<1, 2>>>(zeros<int>(2), fixed);
  late_in_a_strided_loop<<<4, 64>>>(zeros<int>(5000), 5000, fixed);
  after_an_unwritten_local<<<1, 2>>>(zeros<int>(4), fixed);
  recursive<<<1, 4>>>(zeros<int>(1), fixed);
  one_helper_two_calls<<<1, 64>>>(fixed);
  vote_is_no_barrier<<<1, 32>>>(zeros<int>(32), fixed);
  masks<<<1, 32>>>(zeros<int>(32), fixed);
  lock_step<<<1, 32>>>(zeros<int>(32), fixed);
  locked<<<4, 64>>>(zeros<int>(1), zeros<int>(1), fixed);
  waits_for_a_later_block<<<40, 64>>>(zeros<int>(40), zeros<int>(40));
  hand_made_grid_barrier<<<12, 64>>>(zeros<unsigned>(1), zeros<int>(12 * 64));
  lanes_exit_in_turn<<<2, 1>>>(zeros<int>(100));
  lanes_exit_in_turn<<<1, 100>>>(zeros<int>(100));
  backs_off<<<50, 32>>>(zeros<int>(1));
  compare_and_swap_loop<<<4, 64>>>(zeros<unsigned long long>(1));
  cudaDeviceSynchronize();
}
