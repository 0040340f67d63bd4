// One small scene for each thing that the debugger does. The first argument names the scene.
#include <cooperative_groups.h>

#include <cassert>
#include <cstdio>
#include <string>

struct Scale {
  int factor;
  float offset;
};

__constant__ int primes[3] = {2, 3, 5};

__device__ int twice(int number) {
  int doubled = number * 2;  // line: in twice
  return doubled;            // line: leave twice
}

__global__ void rotate(int* data, Scale scale) {
  __shared__ int tile[64];
  extern __shared__ float spare[];
  int index = blockIdx.x * blockDim.x + threadIdx.x;  // line: first
  int pair[2] = {index, -index};                      // line: pair
  int value = twice(data[index]) * scale.factor;      // line: call
  tile[threadIdx.x] = value;                          // line: fill
  spare[threadIdx.x] = scale.offset + primes[1];      // line: spare
  __syncthreads();                                    // line: barrier
  data[index] = tile[(threadIdx.x + 1) % 64] + pair[0] + pair[1];  // line: drain
}

__global__ void branch(int* data) {
  int lane = threadIdx.x;  // line: branch start
  int kind;
  if (lane < 8) {  // line: if
    kind = 1;      // line: then
  } else {
    kind = 2;  // line: else
  }
  if (lane >= 24) return;                              // line: joined
  int next = __shfl_down_sync(0xffffff, kind, 1, 8);  // line: shuffle
  data[lane] = next;                                   // line: store
}

__global__ void apart(int* data) {
  int value = threadIdx.x;
  if (threadIdx.x < 16) {
    value = __shfl_xor_sync(~0U, value, 16);  // line: low half
  } else {
    value += 100;                             // line: high half
    value = __shfl_xor_sync(~0U, value, 16);  // line: high shuffle
  }
  data[threadIdx.x] = value;
}

__device__ int triangle(int n) {
  if (n == 0) return 0;  // line: base
  return n + triangle(n - 1);
}

__global__ void recurse(int* data) {
  int sum = triangle(threadIdx.x + 2);  // line: recurse
  data[threadIdx.x] = sum;              // line: recursed
}

__global__ void racy(int* data) {
  __shared__ int cells[64];
  for (int round = 0; round < 3; ++round) {
    cells[threadIdx.x] = round;  // line: race write
    if (round < 2) __syncthreads();
    data[threadIdx.x] = cells[63 - threadIdx.x];  // line: race read
    __syncthreads();
  }
}

__global__ void overrun(int* data) {
  int index = threadIdx.x * 2;
  data[index + 118] = 1;  // line: overrun
}

__global__ void check(int* data) {
  assert(data[threadIdx.x] != 9);  // line: assert
}

__global__ void wait_for_ever(int* data) {
  while (atomicAdd(&data[0], 0) == 0) {  // line: spin
  }
}

__global__ void meet(int* data) {
  int own = blockIdx.x + 10;
  cooperative_groups::this_grid().sync();  // line: grid sync
  data[blockIdx.x] = own;                  // line: met
}

__global__ void peek(int* data) {
  data[1] = data[0];  // line: peek
}

__global__ void wide(int* data) {
  int own = blockIdx.y * gridDim.x + blockIdx.x;  // line: wide
  if (threadIdx.x == 0) atomicMax(data, own);
}

struct Point {
  float x, y;
  __device__ Point() {}
};

template <int kCount>
__global__ void plot(int* data) {
  __shared__ Point points[kCount];
  extern __shared__ Point more[];
  const auto place = [&](int index) {
    points[index].x = more[index].y = index + kCount;  // line: in lambda
  };
  place(threadIdx.x);
  __syncthreads();
  data[threadIdx.x] = points[0].x;  // line: plotted
}

__global__ void count_for_ever(int* data) {
  for (long long count = 0; count >= 0; count += data[1]) {
    if (count == 1000 && threadIdx.x == 0) data[2] = 0;  // line: counted
  }
}

int main(int, char** argv) {
  const std::string scene = argv[1];
  int* data;
  cudaMallocManaged(&data, 128 * sizeof(int));
  for (int i = 0; i < 128; ++i) data[i] = i;  // line: host fill

  if (scene == "rotate") rotate<<<2, 64, 64 * sizeof(float)>>>(data, {10, 0.5f});
  if (scene == "branch") branch<<<1, 32>>>(data);
  if (scene == "apart") apart<<<1, 32>>>(data);
  if (scene == "recurse") recurse<<<1, 4>>>(data);
  if (scene == "race") racy<<<1, 64>>>(data);
  if (scene == "overrun") overrun<<<1, 8>>>(data);
  if (scene == "assert") check<<<1, 32>>>(data);
  if (scene == "deadlock") wait_for_ever<<<1, 2>>>(data);
  if (scene == "wide") wide<<<dim3(50, 10), 32>>>(data);
  if (scene == "plot") plot<4><<<1, 4, 4 * sizeof(Point)>>>(data);
  if (scene == "count") count_for_ever<<<1, 2>>>(data);
  if (scene == "grid") {
    void* arguments[] = {&data};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(meet), 2, 1, arguments);
  }
  if (scene == "host") {
    peek<<<1, 1>>>(data);
    data[0] = 7;  // line: host write
  }
  cudaDeviceSynchronize();
  std::printf("result %d %d\n", data[0], data[127]);  // line: result
}
