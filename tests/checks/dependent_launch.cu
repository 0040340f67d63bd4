// A programmatic dependent launch follows the kernel before it only from each thread's wait.
#include "support.cuh"

__global__ void produce(int* data) {
  data[threadIdx.x] = 1;
  __threadfence();
  cudaTriggerProgrammaticLaunchCompletion();
}

__global__ void never_waits(const int* data, int* out, bool fixed) {
  if (fixed) cudaGridDependencySynchronize();
  out[threadIdx.x] = data[threadIdx.x];  // fault: race
}

__global__ void one_thread_waits(const int* data, int* out, bool fixed) {
  if (threadIdx.x == 0) cudaGridDependencySynchronize();
  if (fixed) __syncthreads();
  out[threadIdx.x] = data[threadIdx.x];  // fault: race
}

// Before its wait, a thread may read what was ready before the producer began.
__global__ void prefetches(const int* weights, const int* data, int* out, bool fixed) {
  const int weight = (fixed ? weights : data)[threadIdx.x];  // fault: race
  asm volatile("griddepcontrol.wait;" ::: "memory");
  out[threadIdx.x] = weight * data[threadIdx.x];
}

__global__ void waits_first(const int* data, int* out) {
  cudaGridDependencySynchronize();
  out[threadIdx.x] = data[threadIdx.x];
}

__global__ void touches_nothing() {}

template <class... Parameters, class... Arguments>
void launch_early(void (*kernel)(Parameters...), Arguments... arguments) {
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{.gridDim = 1, .blockDim = 64, .attrs = &attribute, .numAttrs = 1};
  cudaLaunchKernelEx(&config, kernel, arguments...);
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  int *weights = zeros<int>(64), *out = zeros<int>(64);
  const auto produced = [] {
    int* data = zeros<int>(64);
    produce<<<1, 64>>>(data);
    return data;
  };
  launch_early(never_waits, produced(), out, fixed);
  launch_early(one_thread_waits, produced(), out, fixed);
  launch_early(prefetches, weights, produced(), out, fixed);
  launch_early(waits_first, produced(), out);

  // Later ordinary work follows both kernels, though the second never waited.
  int* data = produced();
  launch_early(touches_nothing);
  never_waits<<<1, 64>>>(data, out, false);
  cudaDeviceSynchronize();
}
