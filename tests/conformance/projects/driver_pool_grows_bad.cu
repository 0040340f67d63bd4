// expect: out-of-bounds
// why: a reserved address range has no memory behind it until cuMemMap and cuMemSetAccess cover it (Programming Guide, virtual memory management). The pool grows only as far as the start of a block, whose second half lies in the unmapped tail.
// flags: -lcuda
#include <cuda.h>
#include <cstdio>
#include <cstdlib>

constexpr int kN = 256, kChunks = 4;

void check(CUresult result) {
  if (result != CUDA_SUCCESS) std::exit(1);
}

struct Pool {
  CUmemAllocationProp kind = {};
  CUdeviceptr base;
  size_t chunk, mapped = 0, used = 0;

  explicit Pool(CUdevice device) {
    kind.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    kind.location = {CU_MEM_LOCATION_TYPE_DEVICE, device};
    check(cuMemGetAllocationGranularity(&chunk, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    check(cuMemAddressReserve(&base, kChunks * chunk, 0, 0, 0));
  }
  ~Pool() {
    for (size_t at = 0; at < mapped; at += chunk) check(cuMemUnmap(base + at, chunk));
    check(cuMemAddressFree(base, kChunks * chunk));
  }
  void grow() {
    CUmemGenericAllocationHandle memory;
    CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    check(cuMemCreate(&memory, chunk, &kind, 0));
    check(cuMemMap(base + mapped, chunk, 0, memory, 0));
    check(cuMemRelease(memory));  // The mapping keeps it alive.
    check(cuMemSetAccess(base + mapped, chunk, &access, 1));
    mapped += chunk;
  }
  int* take(size_t bytes) {
    while (mapped <= used) grow();
    used += bytes;
    return reinterpret_cast<int*>(base + used - bytes);
  }
};

__global__ void fill(int* p) { p[threadIdx.x] = threadIdx.x * threadIdx.x % 43; }
__global__ void mirror(const int* in, int* out) {
  int value = 3 * in[kN - 1 - threadIdx.x];
  out[threadIdx.x] = value;  // <- here
}

template <class T>
void report(const char* what, const T* got, const int* want, int n) {
  long long sum = 0;
  int wrong = 0;
  for (int i = 0; i < n; ++i) sum += (i + 1) * (long long)got[i], wrong += got[i] != want[i];
  std::printf("%s: checksum %lld, %d mismatches\n", what, sum, wrong);
}

int main() {
  int got[kN], want[kN];
  for (int i = 0; i < kN; ++i) want[kN - 1 - i] = 3 * (i * i % 43);
  CUdevice device;
  CUcontext context;
  check(cuInit(0));
  check(cuDeviceGet(&device, 0));
  check(cuDevicePrimaryCtxRetain(&context, device));
  check(cuCtxSetCurrent(context));
  {
    Pool pool(device);
    int* first = pool.take(pool.chunk - sizeof got / 2);
    fill<<<1, kN>>>(first);
    int* second = pool.take(sizeof got);
    mirror<<<1, kN>>>(first, second);
    if (cudaMemcpy(got, second, sizeof got, cudaMemcpyDeviceToHost) != cudaSuccess) return 1;  // also: out-of-bounds
  }
  report("mirrored", got, want, kN);
  check(cuDevicePrimaryCtxRelease(device));
  return 0;
}
