// Whatever the headers declare can be linked, and what is not implemented stops the program where it is called.
#include <cudaTypedefs.h>
#include <cufftXt.h>
#include <cusparse.h>
#include <dlfcn.h>
#include <nvml.h>
#include <nvrtc.h>

#include <cstdio>
#include <cstring>

const char* const kDeclared[] = {
#define WARPSAN_SYMBOLS_PLAIN(name) name,
#define WARPSAN_SYMBOLS_STREAM(name) name, name "_ptsz",
#define WARPSAN_SYMBOLS_ABSENT(name) name,
#define WARPSAN_CALL(kind, name, ...) WARPSAN_SYMBOLS_##kind(#name)
#define WARPSAN_REVISION(kind, name, suffix, ...) WARPSAN_SYMBOLS_##kind(#name #suffix)
#define WARPSAN_ALIAS(kind, name, suffix) #name #suffix,
#include <warpsan/driver/calls.def>
};

__global__ void map_to_several() {
  __shared__ int word;
  __cluster_map_shared_multicast(&word, 1);  // lacks: several blocks
}

__global__ void pass_by_address(long* place) {
  long one = 1, two = 2, seen = 0;
  __nv_atomic_store(place, &one, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_exchange(place, &two, &seen, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
  assert(seen == 1);
  assert(!__nv_atomic_compare_exchange(place, &seen, &one, false, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED));
  assert(__nv_atomic_compare_exchange(place, &seen, &one, false, __NV_ATOMIC_RELAXED, __NV_ATOMIC_RELAXED));
  __nv_atomic_load(place, &seen, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE);
  assert(seen == 1);
}

int main(int count, char** arguments) {
  const auto asked = [&](const char* text) { return count > 1 && std::strcmp(arguments[1], text) == 0; };
  CUmodule module;
  cudaIpcMemHandle_t shared;
  cufftHandle plan;
  cusparseHandle_t sparse;
  int major, minor;
  if (asked("cuModuleLoadData")) cuModuleLoadData(&module, "");  // lacks: cuModuleLoadData
  if (asked("cudaIpcGetMemHandle")) cudaIpcGetMemHandle(&shared, nullptr);  // lacks: cudaIpcGetMemHandle
  if (asked("cufftPlan1d")) cufftPlan1d(&plan, 8, CUFFT_C2C, 1);  // lacks: cufftPlan1d
  if (asked("cusparseCreate")) cusparseCreate(&sparse);  // lacks: cusparseCreate
  if (asked("nvrtcVersion")) nvrtcVersion(&major, &minor);  // lacks: nvrtcVersion
  if (asked("nvmlInit")) nvmlInit();  // lacks: nvmlInit
  if (asked("several blocks")) map_to_several<<<1, 1>>>();

  // Looking a function up is not yet calling it.
  PFN_cuIpcGetEventHandle_v4010 share;
  PFN_cuStreamDestroy_v4000 from_cuda_2;
  if (cuGetProcAddress("cuIpcGetEventHandle", reinterpret_cast<void**>(&share), 12000, 0, nullptr) ||
      cuGetProcAddress("cuStreamDestroy", reinterpret_cast<void**>(&from_cuda_2), 2000, 0, nullptr)) {
    return 1;
  }
  if (asked("cuIpcGetEventHandle")) share(nullptr, nullptr);  // lacks: cuIpcGetEventHandle
  if (asked("an older CUDA")) from_cuda_2(nullptr);  // lacks: an older CUDA

  long* place;
  cudaMalloc(&place, sizeof *place);
  pass_by_address<<<1, 1>>>(place);

  int missing = 0;
  for (const char* name : kDeclared) {
    if (dlsym(RTLD_DEFAULT, name) == nullptr) missing += std::printf("%s is not defined\n", name) > 0;
  }
  return missing != 0 || cudaDeviceSynchronize() != cudaSuccess;
}
