// Values that are only bits to the compiler, and a local array.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

struct Particle {
  float x;
  int cell;
  double mass;
  __half charge;
};

__global__ void stage(__half* in, Particle* particles, __nv_fp8_e4m3* tiny) {
  __shared__ __half tile[32];
  extern __shared__ __nv_bfloat16 spare[];
  const int t = threadIdx.x;
  in[t] = t + 0.5F;
  tile[t] = in[t];  // line: copy
  spare[t] = __float2bfloat16(t + 0.25F);
  spare[32 + t] = spare[t];  // line: dynamic
  particles[t] = {1.5F, -2, 0.125, tile[t]};
  particles[32 + t] = particles[t];  // line: struct
  tiny[t] = __nv_fp8_e4m3(1.75F);    // line: tiny
  float sums[4];
  for (int i = 0; i < 4; ++i) sums[i] = 1000.5F * t + i;
  particles[t].x = sums[t % 4];  // line: wide
}

int main() {
  char* memory;
  cudaMalloc(&memory, 4096);
  stage<<<1, 32, 128>>>(reinterpret_cast<__half*>(memory), reinterpret_cast<Particle*>(memory + 1024),
                        reinterpret_cast<__nv_fp8_e4m3*>(memory + 512));
}
