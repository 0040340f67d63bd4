// The other half of mixed_default_streams.cu.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#include <cuda_runtime.h>

void clear_in_per_thread_stream(int* cell) { cudaMemsetAsync(cell, 0, sizeof(int)); }
