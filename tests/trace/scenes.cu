// One small scene for each thing that a trace records. The first argument names the scene.
#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

__constant__ int bias = 100;
__device__ float total;

__global__ void reverse(int* data) {
  __shared__ int tile[64];
  int* mine = data + blockIdx.x * 64;
  tile[threadIdx.x] = mine[threadIdx.x] + bias;  // line: fill
  __syncthreads();                               // line: barrier
  mine[threadIdx.x] = tile[63 - threadIdx.x];    // line: drain
}

__global__ void racy(int* data) {
  __shared__ int cells[2][32];
  cells[threadIdx.y][threadIdx.x] = threadIdx.y * 32 + threadIdx.x;  // </script><!-- line: race write
  data[threadIdx.y * 32 + threadIdx.x] = cells[1 - threadIdx.y][threadIdx.x];  // line: race read
}

__global__ void exchange(float* out) {
  const float mine = threadIdx.x + 0.5f;
  float got = __shfl_xor_sync(0xff, mine, 1);                  // line: shuffle
  const unsigned odd = __ballot_sync(0xff, threadIdx.x % 2);  // line: ballot
  if (threadIdx.x < 4) got += __shfl_sync(0xf, mine, 3);      // line: half shuffle
  __syncwarp(0xff);
  atomicAdd(&total, 1.5f);  // line: atomic
  out[threadIdx.x] = got + odd;
}

struct Values {
  unsigned large;
  signed char small;
  double precise;
  __half narrow;
  int2 pair;
  unsigned long long huge;
};

__global__ void store_values(Values* values, int pick) {
  int table[4] = {};
  table[pick] = 7;
  values->large = 4000000000U + pick;
  values->small = -pick;
  values->precise = 0.1 * pick;
  values->narrow = __float2half(1.5f * pick);
  values->pair = make_int2(table[pick], -3);
  values->huge = ~0ULL - pick;
  table[0] = __shfl_sync(1, 4000000000U, 0) + __half2int_rn(__shfl_sync(1, __float2half(2.5f), 0));
}

__global__ void overrun(int* data) {
  data[threadIdx.x + 126] = 5;  // line: overrun
}

__global__ void meet(int* data) {
  data[blockIdx.x] = 1;
  cooperative_groups::this_grid().sync();
  data[2 + blockIdx.x] = data[1 - blockIdx.x];
}

__global__ void claim(int* data) { data[5] = blockIdx.x; }

__global__ void busy(int* data, int rounds) {
  __shared__ int slots[128];
  for (int round = 0; round < rounds; ++round) {
    slots[threadIdx.x] = round;
    __syncthreads();
    data[threadIdx.x] = slots[127 - threadIdx.x];
    __syncthreads();
  }
}

__global__ void trap(int* data) {
  data[0] = 41;
  __trap();
}

int main(int argc, char** argv) {
  const std::string scene = argv[1];
  int host[128];
  for (int i = 0; i < 128; ++i) host[i] = i;
  int* data;
  cudaMalloc(&data, sizeof host);                               // line: allocate
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);  // line: copy in

  if (scene == "clean") {
    reverse<<<2, 64>>>(data);
    exchange<<<1, 8>>>(reinterpret_cast<float*>(data));
    cudaMemset(data, 0, 16);
  } else if (scene == "race") {
    racy<<<1, dim3(32, 2)>>>(data);
  } else if (scene == "blocks") {
    claim<<<3, 1>>>(data);
  } else if (scene == "values") {
    store_values<<<1, 1>>>(reinterpret_cast<Values*>(data), 1);
  } else if (scene == "overrun") {
    overrun<<<1, 4>>>(data);
  } else if (scene == "grid") {
    void* arguments[] = {&data};
    cudaLaunchCooperativeKernel(reinterpret_cast<void*>(meet), 2, 1, arguments);
  } else if (scene == "streams") {
    cudaStream_t first, second;
    cudaEvent_t done;
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
    cudaEventCreate(&done);
    reverse<<<1, 64, 0, first>>>(data);
    cudaEventRecord(done, first);
    cudaStreamWaitEvent(second, done);
    claim<<<1, 1, 0, second>>>(data);
  } else if (scene == "busy") {
    busy<<<1, 128>>>(data, argc > 2 ? std::atoi(argv[2]) : 1);
  } else if (scene == "killed") {
    // The process is killed in the middle of a write to the trace.
    const rlimit size = {1500000, 1500000}, no_core = {};
    setrlimit(RLIMIT_FSIZE, &size);
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(SIGXFSZ, SIG_DFL);
    busy<<<1, 128>>>(data, 1000);
  } else if (scene == "trap") {
    trap<<<1, 1>>>(data);
  } else if (scene == "signal") {
    reverse<<<1, 64>>>(data);
    cudaDeviceSynchronize();
    std::raise(std::atoi(argv[2]));
  }
  cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  std::printf("%d\n", host[0]);
}
