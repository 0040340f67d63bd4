// What the calls for memory, streams, events and launches return and do, on good and bad arguments.
#include <cuda_profiler_api.h>

#include "show.h"

__device__ int table[4] = {1, 2, 3, 4};

__global__ void add(int* data, int amount) { data[threadIdx.x] += amount; }
__global__ void __launch_bounds__(64) bounded() {}
__global__ void with_shared(int* out) {
  extern __shared__ int scratch[];
  scratch[20000] = 7;
  *out = scratch[20000];
}

void print_kind(const char* label, const void* pointer) {
  cudaPointerAttributes found;
  cudaPointerGetAttributes(&found, pointer);
  printf("%s: type %d device %d on device %d on host %d\n", label, found.type, found.device,
         found.devicePointer == pointer, found.hostPointer == pointer);
}

void memory() {
  int *device, *pinned, *managed, *nothing, host[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  cudaMalloc(&device, sizeof host);
  cudaMallocHost(&pinned, sizeof host);
  cudaMallocManaged(&managed, sizeof host);
  SHOW(cudaMalloc(&nothing, 0));
  printf("empty allocation is null: %d\n", nothing == nullptr);
  SHOW(cudaMallocManaged(&nothing, 0));
  SHOW(cudaMallocManaged(&nothing, 4, 0));
  SHOW(cudaMalloc((void**)nullptr, 4));
  print_kind("device", device + 1);
  print_kind("pinned", pinned);
  print_kind("managed", managed);
  SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, host, 4, (cudaMemcpyKind)7));
  SHOW(cudaMemcpy(device, host, sizeof host, cudaMemcpyDefault));
  SHOW(cudaMemcpy(device, device + 4, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device + 1, 16, 0, 8, 2));
  print("device", device, 8);
  SHOW(cudaMemcpyToSymbol(table, host + 6, 8, 4));
  SHOW(cudaMemcpyToSymbol(host, host, 4));
  SHOW(cudaMemcpyToSymbol(table, host, 4, 0, cudaMemcpyDeviceToHost));
  cudaGetSymbolAddress((void**)&nothing, table);
  print("table", nothing, 4);
  SHOW(cudaHostGetDevicePointer(&nothing, host, 0));
  SHOW(cudaMemPrefetchAsync(managed, sizeof host, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));
  SHOW(cudaMemPrefetchAsync(device, sizeof host, cudaMemLocation{cudaMemLocationTypeDevice, 0}, 0));

  std::vector<int> owned(4096, 5);
  SHOW(cudaHostRegister(owned.data(), 4096, cudaHostRegisterMapped));
  SHOW(cudaHostRegister(owned.data(), 4096, cudaHostRegisterMapped));
  cudaHostGetDevicePointer(&nothing, owned.data(), 0);
  add<<<1, 2>>>(nothing, 10);
  cudaDeviceSynchronize();
  SHOW(cudaHostUnregister(owned.data()));
  print("registered", owned.data(), 3);

  cudaPitchedPtr volume;
  cudaMalloc3D(&volume, make_cudaExtent(12, 3, 3));
  cudaMemset3D(volume, 0, make_cudaExtent(12, 3, 3));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(host, 8, 8, 2);
  copy.dstPtr = volume;
  copy.dstPos = make_cudaPos(4, 1, 1);
  copy.extent = make_cudaExtent(8, 2, 2);
  copy.kind = cudaMemcpyHostToDevice;
  SHOW(cudaMemcpy3D(&copy));
  cudaMemcpy2D(owned.data(), 12, volume.ptr, volume.pitch, 12, 9, cudaMemcpyDeviceToHost);
  print("volume", owned.data(), 27);

  cudaMemPool_t pool;
  unsigned long long used = 0;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMallocAsync(&nothing, 1024, cudaStreamPerThread);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used);
  printf("pool holds %llu\n", used);
  SHOW(cudaFreeAsync(nothing, cudaStreamPerThread));
  SHOW(cudaMemPoolDestroy(pool));
}

void streams_and_events() {
  cudaStream_t stream;
  cudaEvent_t start, end, untimed;
  float elapsed;
  int priority, *data, host[2] = {1, 2};
  SHOW(cudaStreamCreateWithFlags(&stream, 8));
  SHOW(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -100));
  cudaStreamGetPriority(stream, &priority);
  printf("priority %d\n", priority);
  cudaEventCreate(&start);
  cudaEventCreate(&end);
  cudaEventCreate(&untimed, cudaEventDisableTiming);
  SHOW(cudaEventQuery(start));
  SHOW(cudaStreamWaitEvent(stream, start));
  SHOW(cudaEventElapsedTime(&elapsed, start, end));

  cudaMallocManaged(&data, sizeof host);
  cudaEventRecord(start, stream);
  cudaMemcpyAsync(data, host, sizeof host, cudaMemcpyHostToDevice, stream);
  cudaLaunchHostFunc(stream, [](void* data) { *static_cast<int*>(data) *= 50; }, data);
  add<<<1, 2, 0, stream>>>(data, 3);
  cudaEventRecord(untimed, stream);
  cudaEventRecord(end, stream);
  while (cudaEventQuery(end) == cudaErrorNotReady) {
  }
  printf("after the callback: %d %d\n", data[0], data[1]);
  SHOW(cudaEventElapsedTime(&elapsed, start, end));
  SHOW(cudaEventElapsedTime(&elapsed, start, untimed));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaStreamDestroy(nullptr));
  SHOW(cudaEventRecord(nullptr));
}

void launches() {
  int *data, amount = 4, blocks, block_size;
  cudaMalloc(&data, 8);
  cudaMemset(data, 0, 8);
  void* arguments[] = {&data, &amount};
  SHOW(cudaLaunchKernel(add, 1, 2, arguments));
  SHOW(cudaLaunchCooperativeKernel(add, 1, 1, arguments));
  SHOW(cudaLaunchCooperativeKernel(add, 100000, 1024, arguments));
  cudaLaunchConfig_t config = {1, 2};
  SHOW(cudaLaunchKernelEx(&config, add, data, 'a'));
  print("launched", data, 2);
  SHOW(cudaLaunchKernel(bounded, 1, 65, nullptr));
  SHOW(cudaLaunchKernel(add, dim3(1, 65536), 1, arguments));
  SHOW(cudaLaunchKernel(with_shared, 1, 1, arguments, 100000));
  SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 300000));
  SHOW(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  SHOW(cudaLaunchKernel(with_shared, 1, 1, arguments, 100000));
  print("shared", data, 1);
  for (const int threads : {32, 100, 1024}) {
    for (const int shared : {0, 20000, 100000}) {
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, threads, shared);
      printf("%d blocks of %d threads with %d bytes\n", blocks, threads, shared);
    }
  }
  cudaOccupancyMaxPotentialBlockSize(&blocks, &block_size, bounded);
  printf("best block size %d\n", block_size);
}

int main() {
  int value;
  SHOW(cudaProfilerStart());
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, 99));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  cudaDeviceGetAttribute(&value, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
  printf("sm_%d%d, shared %zu %zu %d\n", properties.major, properties.minor, properties.sharedMemPerBlock,
         properties.sharedMemPerMultiprocessor, value);
  memory();
  streams_and_events();
  launches();
  SHOW(cudaDeviceReset());
  for (const int error :
       {1, 2, 9, 12, 13, 21, 98, 101, 400, 600, 700, 701, 704, 710, 719, 720, 900, 901, 906, 910, 12345}) {
    printf("%s: %s\n", cudaGetErrorName((cudaError_t)error), cudaGetErrorString((cudaError_t)error));
  }
}
