// Kernels that keep working until they are told to stop. The launch must return, and all of its blocks must run.
#include <cstdlib>

constexpr int kBlocks = 200;

__global__ void serve(int* stop, unsigned* counts, int* finished) {
  __shared__ int done;
  do {
    __syncthreads();
    if (threadIdx.x == 0) done = atomicAdd(stop, 0);
    counts[blockIdx.x * blockDim.x + threadIdx.x] += 1;
    __syncthreads();
  } while (!done);
  if (threadIdx.x == 0) atomicAdd(finished, 1);
}

__global__ void raise(int* stop) { atomicExch(stop, 1); }

int main() {
  int *stop, *finished;
  unsigned* counts;
  cudaStream_t serving, other;
  cudaStreamCreate(&serving);
  cudaStreamCreate(&other);
  cudaMallocManaged(&stop, sizeof(int));
  cudaMallocManaged(&finished, sizeof(int));
  cudaMalloc(&counts, kBlocks * 2 * sizeof(unsigned));
  cudaMemset(counts, 0, kBlocks * 2 * sizeof(unsigned));
  *stop = *finished = 0;
  serve<<<kBlocks, 2, 0, serving>>>(stop, counts, finished);
  if (cudaStreamQuery(serving) != cudaErrorNotReady) abort();
  raise<<<1, 1, 0, other>>>(stop);
  cudaDeviceSynchronize();
  return *finished != kBlocks;
}
