// What each of two devices may use, and what it has of its own. Device 0 allocates, and device 1 runs the kernels.
#include <cublas_v2.h>
#include <cuda.h>

#include <cstdlib>

bool fixed;

__constant__ int scale = 5;
__device__ int total = 100;
__device__ int* where = &total;
__managed__ int shared_total;

__global__ void add_in_another_file();
__global__ void add(int* alias) {
  *where += scale;
  *alias += 1;
  atomicAdd_system(&shared_total, 1);
}

// A finding is kept once per line, so each scene accesses memory through a lambda of its own.
template <class Body>
__global__ void run(Body body, int* cell) {
  body(*cell);
}
#define RUN(cell, statement) (run<<<1, 1>>>([] __device__(int& it) { statement; }, cell), cudaDeviceSynchronize())

void expect(bool condition) {
  if (!condition) abort();
}

int* zero_on_device_0() {
  int* data;
  cudaSetDevice(0);
  cudaMalloc(&data, 64);
  cudaMemset(data, 0, 64);
  RUN(data, ++it);
  cudaSetDevice(1);
  return data;
}

void peer_access() {
  int* data = zero_on_device_0();
  if (fixed) cudaDeviceEnablePeerAccess(0, 0);
  RUN(data, if (it == 9) __trap());  // fault: invalid-pointer
  RUN(data, atomicAdd(&it, 1));      // fault: invalid-pointer
  cublasHandle_t handle;
  cublasCreate(&handle);
  const float factor = 2;
  cublasSscal(handle, 4, &factor, reinterpret_cast<float*>(data), 1);  // fault: invalid-pointer
  if (!fixed) cudaDeviceEnablePeerAccess(0, 0);
  RUN(data, ++it);
  if (!fixed) cudaDeviceDisablePeerAccess(0);
  RUN(data, ++it);  // fault: invalid-pointer
  if (fixed) cudaDeviceDisablePeerAccess(0);

  int* own;
  cudaMalloc(&own, 4);
  cudaMemcpy(own, data, 4, cudaMemcpyDeviceToDevice);  // a copy needs no access
  cudaDeviceSynchronize();
  cudaDeviceEnablePeerAccess(0, 0);
  cudaSetDevice(0);
  if (fixed) cudaDeviceEnablePeerAccess(1, 0);
  RUN(own, ++it);  // fault: invalid-pointer
}

// From here on, device 1 has peer access to device 0.
void pools() {
  int* data;
  cudaMemPool_t pool;
  cudaSetDevice(0);
  cudaMallocAsync(&data, 4, nullptr);
  RUN(data, it = 1);
  cudaSetDevice(1);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  const cudaMemAccessDesc access = {{cudaMemLocationTypeDevice, 1}, cudaMemAccessFlagsProtReadWrite};
  if (fixed) cudaMemPoolSetAccess(pool, &access, 1);
  RUN(data, it = 2);  // fault: invalid-pointer
}

void virtual_memory() {
  constexpr size_t kBytes = 2 << 20;
  CUdeviceptr address;
  CUmemGenericAllocationHandle handle;
  const CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  cuMemAddressReserve(&address, kBytes, 0, 0, 0);
  cuMemCreate(&handle, kBytes, &properties, 0);
  cuMemMap(address, kBytes, 0, handle, 0);
  const auto allow = [&](int device, CUmemAccess_flags flags) {
    const CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, device}, flags};
    cuMemSetAccess(address, kBytes, &access, 1);
  };
  int* data = reinterpret_cast<int*>(address);
  allow(0, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  cudaSetDevice(0);
  RUN(data, it = 1);
  cudaSetDevice(1);
  if (fixed) allow(1, CU_MEM_ACCESS_FLAGS_PROT_READ);
  RUN(data, if (it == 9) __trap());  // fault: invalid-pointer
  allow(1, fixed ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ);
  RUN(data, if (it == 9) __trap());
  RUN(data, it = 2);  // fault: invalid-pointer
}

void read_only_host_memory() {
  static int host[1024];
  int* data = zero_on_device_0();
  cudaHostRegister(host, sizeof host, fixed ? 0 : cudaHostRegisterReadOnly);
  host[0] = 1;
  RUN(host, if (it != 1) __trap());
  RUN(host, it = 2);                                  // fault: invalid-pointer
  RUN(host, atomicAdd(&it, 1));                       // fault: invalid-pointer
  cudaMemcpy(host, data, 4, cudaMemcpyDeviceToHost);  // fault: invalid-pointer
}

int total_on(int device) {
  int value;
  cudaSetDevice(device);
  cudaMemcpyFromSymbol(&value, total, sizeof value);
  return value;
}

// This is always legal.
void variables() {
  int* addresses[2];
  for (const int device : {0, 1}) {
    cudaSetDevice(device);
    const int value = 1000;
    if (device == 0) cudaMemcpyToSymbol(scale, &value, sizeof value);
    cudaGetSymbolAddress(reinterpret_cast<void**>(&addresses[device]), total);
    add<<<1, 1>>>(addresses[device]);
    add_in_another_file<<<1, 1>>>();
  }
  expect(total_on(0) == 2101 && total_on(1) == 111 && shared_total == 2);
  cudaMemcpyPeer(addresses[1], 1, addresses[0], 0, sizeof(int));
  expect(total_on(1) == 2101);
  cudaDeviceReset();
  expect(total_on(0) == 2101 && total_on(1) == 100);
}

int main(int argc, char**) {
  fixed = argc > 1;
  for (void (*scene)() : {peer_access, pools, virtual_memory, read_only_host_memory, variables}) scene();
}
