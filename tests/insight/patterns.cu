// Each named line makes one kind of access. The first argument names the scene.
#include <cuda_fp16.h>
#include <mma.h>

#include <string>

template <int kPadding>
__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[32][32 + kPadding];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];  // line: rows
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];  // line: columns
}

__global__ void global_accesses(const float* in, float* out) {
  const int lane = threadIdx.x;
  float sum = in[32 * lane];                                // line: strided
  sum += in[lane + 1];                                      // line: shifted
  sum += in[7];                                             // line: broadcast
  sum += reinterpret_cast<const __half*>(in)[lane] != __half(0);  // line: halves
  const float4 whole = reinterpret_cast<const float4*>(in)[lane];  // line: vector
  const float4& parts = reinterpret_cast<const float4*>(in)[lane];
  sum += parts.x + parts.y;  // line: members
  sum += parts.z + parts.w;
  const float3 triple = reinterpret_cast<const float3*>(in)[lane];  // line: triples
  out[lane] = sum + whole.x + triple.y;
}

__global__ void diverge(const float* in, float* out) {
  const int lane = threadIdx.x;
  float sum = 0;
  for (int round = 0; round < 4; ++round) {
    if (lane / 8 == round) {
      sum += in[lane];  // line: quarters
    }
  }
  for (int i = 0; i < 3000; ++i) sum += in[i % 32 * 32 + lane];  // line: long line
  out[lane] = sum;                                               // line: joined
}

__global__ void fragments(const float* in, float* out) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> part;
  wmma::load_matrix_sync(part, in, 32, wmma::mem_row_major);
  wmma::store_matrix_sync(out, part, 32, wmma::mem_row_major);
}

int main(int, char** argv) {
  const std::string scene = argv[1];
  float *in, *out;
  cudaMalloc(&in, 4096);
  cudaMalloc(&out, 4096);
  cudaMemset(in, 0, 4096);
  if (scene == "conflict") transpose<0><<<1, dim3(32, 32)>>>(in, out);
  if (scene == "padded") transpose<1><<<1, dim3(32, 32)>>>(in, out);
  if (scene == "global") global_accesses<<<1, 32>>>(in, out);
  if (scene == "diverge") diverge<<<1, 32>>>(in, out);
  if (scene == "fragments") fragments<<<1, 32>>>(in, out);
}
