// A batch may read its pageable source until the host has waited for it.
#include <cstdlib>

int main(int argc, char**) {
  size_t bytes = 64;
  void *source = std::calloc(bytes, 1), *destination = nullptr;
  cudaMalloc(&destination, bytes);
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMemcpyBatchAsync(&destination, &source, &bytes, 1, {.srcAccessOrder = cudaMemcpySrcAccessOrderAny}, stream);  // fault: use-after-free
  if (argc > 1) cudaStreamSynchronize(stream);
  std::free(source);  // fault: use-after-free
  cudaDeviceSynchronize();
}
