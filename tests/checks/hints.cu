// Races whose hints must say where the missing barrier belongs. The argument names the case.
#include <string_view>

#include "support.cuh"

__global__ void next_turn(int* out) {
  __shared__ int slot;
  for (int turn = 0; turn < 3; ++turn) {
    if (threadIdx.x == 0) slot = turn;  // next-turn
    __syncthreads();
    out[threadIdx.x] += slot;
  }
}

__global__ void next_turn_of_a_warp(int* out) {
  __shared__ int slot;
  for (int turn = 0; turn < 3; ++turn) {
    if (threadIdx.x == 0) slot = turn;  // next-turn-of-a-warp
    __syncwarp();
    out[threadIdx.x] += slot;
  }
}

__device__ int fetch(const int* slot) {
  return *slot;  // helper
}

__global__ void through_a_helper(int* out) {
  __shared__ int slot;
  __syncthreads();
  if (threadIdx.x == 0) slot = 1;
  out[threadIdx.x] = fetch(&slot);
}

int main(int, char** argv) {
  const std::string_view name = argv[1];
  if (name == "next-turn") next_turn<<<1, 64>>>(zeros<int>(64));
  if (name == "next-turn-of-a-warp") next_turn_of_a_warp<<<1, 32>>>(zeros<int>(32));
  if (name == "helper") through_a_helper<<<1, 64>>>(zeros<int>(64));
  cudaDeviceSynchronize();
}
