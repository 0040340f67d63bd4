// The driver API: its results, contexts, memory, streams, launches and entry points, and how it meets the runtime API.
#include <cudaTypedefs.h>
#include <dlfcn.h>

#include <cstring>
#include <numeric>
#include <thread>

#include "show_driver.h"

__global__ void scale(char offset, int* values, long factor) { values[threadIdx.x] = values[threadIdx.x] * factor + offset; }

CUcontext current() {
  CUcontext context = nullptr;
  cuCtxGetCurrent(&context);
  return context;
}

bool primary_is_active() {
  unsigned flags;
  int active = 0;
  cuDevicePrimaryCtxGetState(0, &flags, &active);
  return active != 0;
}

void start() {
  int number = 0;
  CUdevice device;
  CUdeviceptr memory;
  const char* text = "";
  SHOW(cuDriverGetVersion(&number));
  SHOW(cuDeviceGetCount(&number));
  SHOW(cuGetErrorName(static_cast<CUresult>(12), &text));
  VALUE(text == nullptr);
  SHOW(cuGetErrorString(CUDA_ERROR_INVALID_VALUE, &text));
  std::puts(text);
  SHOW(cuInit(0));
  SHOW(cuDeviceGet(&device, 99));
  SHOW(cuDeviceGet(&device, 0));
  SHOW(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device));
  VALUE(number);
  SHOW(cuDeviceGetAttribute(&number, static_cast<CUdevice_attribute>(200), device));
  char name[4], bus[32];
  SHOW(cuDeviceGetName(name, sizeof name, device));
  VALUE(std::strlen(name));
  SHOW(cuDeviceGetPCIBusId(bus, sizeof bus, device));
  SHOW(cuDeviceGetByPCIBusId(&device, bus));
  VALUE(device);
  SHOW(cuMemAlloc(&memory, 4));
  SHOW(cuStreamSynchronize(nullptr));
  SHOW(cuCtxGetDevice(&device));
  SHOW(cuCtxPopCurrent(nullptr));
  SHOW(cudaGetLastError());
}

void primary_context() {
  CUcontext primary;
  CUdeviceptr memory;
  unsigned flags;
  VALUE(primary_is_active());
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
  VALUE(primary_is_active());
  VALUE(current() == nullptr);
  SHOW(cuCtxSetCurrent(primary));
  SHOW(cuCtxGetFlags(&flags));
  VALUE(flags);
  SHOW(cuMemAlloc(&memory, 4));
  SHOW(cuDevicePrimaryCtxRelease(0));
  VALUE(primary_is_active());
  SHOW(cuMemAlloc(&memory, 4));
  SHOW(cuCtxSetCurrent(nullptr));

  SHOW(cudaFree(nullptr));
  VALUE(current() == primary);
  SHOW(cuDevicePrimaryCtxRetain(&primary, 0));
  SHOW(cuDevicePrimaryCtxRelease(0));
  VALUE(primary_is_active());
  SHOW(cuCtxDestroy(primary));
  SHOW(cudaDeviceReset());
  VALUE(primary_is_active());
  SHOW(cuMemAlloc(&memory, 4));
  SHOW(cudaSetDevice(0));
  VALUE(primary_is_active());
  std::thread([] { VALUE(current() == nullptr); }).join();
}

void own_contexts() {
  const CUcontext primary = current();
  CUcontext own, found;
  void *kept, *doomed;
  cudaStream_t stream;
  cudaMalloc(&kept, 4);
  SHOW(cuCtxCreate(&own, nullptr, CU_CTX_SCHED_YIELD, 0));
  cudaMalloc(&doomed, 4);
  cudaStreamCreate(&stream);
  VALUE(current() == own);
  SHOW(cuCtxPushCurrent(primary));
  SHOW(cuStreamGetCtx(stream, &found));
  VALUE(found == own);
  SHOW(cuStreamGetCtx(nullptr, &found));
  VALUE(found == primary);
  SHOW(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_CONTEXT, CUdeviceptr(doomed)));
  VALUE(found == own);
  SHOW(cuCtxPopCurrent(&found));
  VALUE(found == primary && current() == own);
  SHOW(cuCtxDestroy(own));
  VALUE(current() == primary);
  SHOW(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_CONTEXT, CUdeviceptr(doomed)));
  SHOW(cuPointerGetAttribute(&found, CU_POINTER_ATTRIBUTE_CONTEXT, CUdeviceptr(kept)));
  SHOW(cuMemFree(CUdeviceptr(kept)));
}

// Shows how many bytes each answer takes, too.
void describe(const char* label, const void* pointer) {
  const auto address = reinterpret_cast<CUdeviceptr>(pointer);
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_SYNC_MEMOPS,
                                 CU_POINTER_ATTRIBUTE_MAPPED, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE, CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
                                 CU_POINTER_ATTRIBUTE_HOST_POINTER, CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
  for (const bool several : {false, true}) {
    std::printf("%s:", label);
    for (CUpointer_attribute& attribute : asked) {
      unsigned long long answer = 0x7777777777777777;
      void* place = &answer;
      const CUresult result = several ? cuPointerGetAttributes(1, &attribute, &place, address)
                                      : cuPointerGetAttribute(place, attribute, address);
      if (result != CUDA_SUCCESS) std::printf(" error%d", result);
      else if (answer == address) std::printf(" same");
      else std::printf(" %llx", answer);
    }
    std::printf("\n");
  }
}

void memory() {
  CUdeviceptr device, managed, base;
  void* pinned;
  size_t bytes;
  SHOW(cuMemAlloc(&device, 0));
  SHOW(cuMemAllocManaged(&managed, 0, CU_MEM_ATTACH_GLOBAL));
  SHOW(cuMemAllocHost(&pinned, 0));
  SHOW(cuMemAllocPitch(&device, &bytes, 10, 10, 3));
  SHOW(cuMemAlloc(&device, size_t{1} << 50));
  SHOW(cudaGetLastError());
  SHOW(cuMemFree(0));
  cuMemAlloc(&device, 512);
  cuMemAllocManaged(&managed, 4096, CU_MEM_ATTACH_GLOBAL);
  cuMemHostAlloc(&pinned, 512, CU_MEMHOSTALLOC_PORTABLE);
  describe("device", reinterpret_cast<char*>(device) + 8);
  describe("managed", reinterpret_cast<void*>(managed));
  describe("pinned", pinned);
  describe("pageable", &bytes);
  SHOW(cuMemGetAddressRange(&base, &bytes, device + 100));
  VALUE(base == device && bytes == 512);
  SHOW(cuMemGetAddressRange(&base, &bytes, reinterpret_cast<CUdeviceptr>(&bytes)));
  SHOW(cuMemPrefetchAsync(managed, 4096, {CU_MEM_LOCATION_TYPE_DEVICE, 0}, 0, nullptr));
  SHOW(cuMemFree(device));
  SHOW(cudaFree(reinterpret_cast<void*>(managed)));
  SHOW(cuMemFreeHost(pinned));
}

void copies() {
  int source[24], back[4];
  std::iota(source, source + 24, 0);
  CUdeviceptr to, other;
  CUstream stream;
  cuMemAlloc(&to, sizeof source);
  cuMemAlloc(&other, sizeof source);
  cuStreamCreate(&stream, CU_STREAM_DEFAULT);
  const auto* words = reinterpret_cast<const int*>(to);
  SHOW(cuMemsetD32(to + 2, 1, 1));
  cuMemsetD32(to, 7, 24);
  cuMemsetD16Async(to + 4, 1, 3, stream);
  cuMemsetD8(to + 12, 2, 2);
  cuMemsetD2D32Async(to + 32, 16, 9, 2, 3, stream);
  print("fills", words, 24);

  CUDA_MEMCPY2D flat = {};
  flat.srcMemoryType = CU_MEMORYTYPE_HOST;
  flat.srcHost = source, flat.srcPitch = 24, flat.srcXInBytes = 4, flat.srcY = 1;
  flat.dstDevice = to, flat.dstPitch = 16, flat.WidthInBytes = 8, flat.Height = 3;
  SHOW(cuMemcpy2D(&flat));
  flat.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  SHOW(cuMemcpy2D(&flat));
  print("rectangle", words, 24);
  flat.WidthInBytes = 20;
  SHOW(cuMemcpy2D(&flat));

  cuMemcpyHtoD(other, source, sizeof source);
  CUDA_MEMCPY3D box = {};
  box.srcMemoryType = CU_MEMORYTYPE_UNIFIED, box.srcDevice = other, box.srcPitch = 16, box.srcHeight = 2, box.srcZ = 1;
  box.dstMemoryType = CU_MEMORYTYPE_DEVICE, box.dstDevice = to, box.dstPitch = 12, box.dstHeight = 3, box.dstY = 1;
  box.WidthInBytes = 12, box.Height = 2, box.Depth = 2;
  SHOW(cuMemcpy3DAsync(&box, stream));
  print("box", words, 24);

  cuMemcpyDtoD(to, other + 80, 8);
  cuMemcpyPeer(to + 8, current(), other + 40, current(), 8);
  cuMemcpyDtoH(back, to, sizeof back);
  print("linear", back, 4);

  CUdeviceptr tos[] = {to, to + 8}, froms[] = {other + 16, reinterpret_cast<CUdeviceptr>(source + 7)};
  size_t sizes[] = {8, 4}, first = 0;
  CUmemcpyAttributes attributes = {CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
  SHOW(cuMemcpyBatchAsync(tos, froms, sizes, 2, &attributes, &first, 1, nullptr));
  SHOW(cuMemcpyBatchAsync(tos, froms, sizes, 2, &attributes, &first, 1, stream));
  print("batch", words, 4);
  cuStreamDestroy(stream);
}

void launches() {
  CUstream stream;
  CUevent before, after;
  CUdeviceptr values;
  CUfunction function;
  cuStreamCreateWithPriority(&stream, CU_STREAM_NON_BLOCKING, -1);
  cuEventCreate(&before, CU_EVENT_DEFAULT);
  cuEventCreate(&after, CU_EVENT_DISABLE_TIMING);
  cuEventRecord(before, stream);
  SHOW(cuMemAllocAsync(&values, 16, stream));
  cuMemsetD32Async(values, 1, 4, stream);
  SHOW(cudaGetFuncBySymbol(&function, reinterpret_cast<const void*>(scale)));
  struct {
    char offset;
    CUdeviceptr values;
    long factor;
  } packed = {1, values, 10};
  size_t bytes = sizeof packed, offset;
  void* arguments[] = {&packed.offset, &packed.values, &packed.factor};
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  SHOW(cuLaunchKernel(function, 1, 1, 1, 4, 1, 1, 0, stream, arguments, nullptr));
  SHOW(cuLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, stream, nullptr, extra));
  SHOW(cuLaunchKernel(function, 1, 1, 1, 3, 1, 1, 0, stream, arguments, extra));
  SHOW(cuLaunchKernel(function, 1, 1, 1, 2000, 1, 1, 0, stream, arguments, nullptr));

  CUgraph graph;
  CUgraphExec executable;
  const CUlaunchConfig config = {1, 1, 1, 2, 1, 1, 0, stream};
  SHOW(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuLaunchKernelEx(&config, function, arguments, nullptr));
  SHOW(cuStreamEndCapture(stream, &graph));
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  cuGraphLaunch(executable, stream);
  cuGraphLaunch(executable, stream);
  cuStreamAddCallback(stream, [](CUstream, CUresult status, void*) { VALUE(status); }, nullptr, 0);
  cuEventRecord(after, stream);
  SHOW(cuEventSynchronize(after));
  print("scaled", reinterpret_cast<int*>(values), 4);
  float time;
  SHOW(cuEventElapsedTime(&time, before, after));

  int number, grid;
  SHOW(cuFuncGetParamInfo(function, 2, &offset, &bytes));
  VALUE(offset + 100 * bytes);
  SHOW(cuFuncGetParamInfo(function, 3, &offset, &bytes));
  SHOW(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  SHOW(cuFuncGetAttribute(&number, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function));
  VALUE(number);
  SHOW(cuOccupancyMaxPotentialBlockSize(&grid, &number, function, nullptr, 0, 256));
  VALUE(number);
  SHOW(cuMemFreeAsync(values, stream));
  SHOW(cuCtxSynchronize());
}

void entry_points() {
  void *function, *other;
  CUdriverProcAddressQueryResult found;
  for (const char* name : {"cuNothing", "cuMemAlloc_v2", "cuMemAllocAsync", "cuMemAlloc"}) {
    show(name, cuGetProcAddress(name, &function, 11000, CU_GET_PROC_ADDRESS_DEFAULT, &found));
    VALUE(found + 10 * (function != nullptr));
  }
  SHOW(cuGetProcAddress("cuInit", &function, 99000, CU_GET_PROC_ADDRESS_DEFAULT, &found));
  cuGetProcAddress("cuMemcpy", &function, 12000, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  cuGetProcAddress("cuMemcpy", &other, 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, nullptr);
  VALUE(function != other);

  // The version chooses the signature.
  CUdevice device = -1;
  cudaDriverEntryPointQueryResult status;
  SHOW(cudaGetDriverEntryPointByVersion("cuCtxGetDevice", &function, 12000, cudaEnableDefault, &status));
  SHOW(reinterpret_cast<PFN_cuCtxGetDevice_v2000>(function)(&device));
  SHOW(cudaGetDriverEntryPointByVersion("cuCtxGetDevice", &other, 13000, cudaEnableDefault, &status));
  SHOW(reinterpret_cast<PFN_cuCtxGetDevice_v13000>(other)(&device, current()));
  VALUE(function != other && device == 0);
  SHOW(cudaGetDriverEntryPointByVersion("cuNothing", &function, 12000, cudaEnableDefault, &status));
  VALUE(status);

  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  const auto look_up = reinterpret_cast<PFN_cuGetProcAddress_v12000>(dlsym(library, "cuGetProcAddress_v2"));
  SHOW(look_up("cuCtxGetCurrent", &function, 12000, CU_GET_PROC_ADDRESS_DEFAULT, nullptr));
  CUcontext context;
  reinterpret_cast<PFN_cuCtxGetCurrent_v4000>(function)(&context);
  VALUE(context == current());
  VALUE(dlclose(library));
}

int main() {
  start();
  primary_context();
  own_contexts();
  memory();
  copies();
  launches();
  entry_points();
}
