__device__ int word;

__global__ void store_word() { word = blockIdx.x; }

// It races if there are several blocks, or if two host threads call it with nothing to order them.
extern "C" void store(int blocks) {
  store_word<<<blocks, 1, 0, cudaStreamPerThread>>>();
  cudaStreamSynchronize(cudaStreamPerThread);
}
