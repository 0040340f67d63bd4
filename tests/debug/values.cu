// Types that need printers, and variables to watch and change. The first argument names the scene.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <mma.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <cstdio>
#include <string>

__global__ void show(__half* halves) {
  namespace wmma = nvcuda::wmma;
  __shared__ __half tile[32];
  extern __shared__ __nv_bfloat16 spare[];
  const __half half = threadIdx.x + 0.5F;
  const __nv_bfloat16 brain = 2.5F;
  const __half2 pair = __floats2half2_rn(1.5F, -2);
  const __nv_fp8_e4m3 tiny(1.75F);
  const __nv_fp8x2_e5m2 tinies(make_float2(1, -3));
  const uchar4 pixel = {65, 2, 3, 4};
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(sums, 3);
  halves[threadIdx.x] = tile[threadIdx.x] = half;
  spare[threadIdx.x] = brain;
  __syncthreads();  // line: shown
}

enum class Rounding { down, up };

__device__ void bump(int& count) {
  ++count;  // line: bump
}

__global__ void add_up(float* out, int rounds) {
  __shared__ int hits;
  float sum = 0;  // line: start
  int bumps = 0;
  Rounding rounding = Rounding::up;
  bump(bumps);
  if (threadIdx.x == 0) hits = 0;  // line: bumped
  __syncthreads();
  for (int i = 1; i <= rounds; ++i) {  // line: loop
    sum += i;                          // line: add
  }
  atomicAdd(&hits, 1);                            // line: hit
  out[blockIdx.x * 32 + threadIdx.x] = sum + bumps;  // line: result
}  // line: end

int main(int, char** argv) {
  const std::string scene = argv[1];
  thrust::device_vector<float> floats(64, 1);
  thrust::device_vector<__half> halves(32);
  const thrust::host_vector<int> counts(3, 7);
  const auto second = floats[1];
  const auto pair = thrust::make_tuple(1, 2.5F);
  std::printf("starting\n");
  std::fflush(stdout);
  if (scene == "show") show<<<1, 32, 64>>>(halves.data().get());
  if (scene == "add") add_up<<<2, 32>>>(floats.data().get(), 3);
  std::printf("result %g %g\n", static_cast<float>(floats[0]), static_cast<float>(floats[1]));  // line: host
}
