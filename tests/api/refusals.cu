// Calls that a GPU refuses, beside the nearest that it accepts.
#include <cstdlib>

#include "show.h"

int *device, *pinned, *managed, host[1024];
cudaStream_t stream;
const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
const cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0}, nowhere = {};

__global__ void nothing() {}
__global__ void set(int* cell) { *cell = 1; }
__global__ void greet() { printf("%zu\n", sizeof(int)); }
__global__ void allocate(int** slot) { *slot = new int(1); }
__global__ void linger() {
  for (int i = 0; i < 200; ++i) __nanosleep(1000000);
}

void events() {
  cudaEvent_t start, stop;
  float milliseconds;
  SHOW(cudaEventCreateWithFlags(&start, cudaEventInterprocess));
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  SHOW(cudaEventRecordWithFlags(start, stream, cudaEventRecordExternal));
  SHOW(cudaEventRecordWithFlags(start, stream, 8));
  SHOW(cudaStreamWaitEvent(stream, start, cudaEventWaitExternal));
  SHOW(cudaStreamWaitEvent(stream, start, 8));
  cudaEventRecord(start, stream);
  linger<<<1, 1, 0, stream>>>();
  cudaEventRecord(stop, stream);
  std::printf("before the wait: %s", cudaGetErrorName(cudaEventElapsedTime(&milliseconds, start, stop)));
  std::printf(", last error %s\n", cudaGetErrorName(cudaGetLastError()));
  cudaEventSynchronize(stop);
  SHOW(cudaEventElapsedTime(&milliseconds, start, stop));
}

void pitches() {
  SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 0, host, 0, 16, 1, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2D(device, 8, host, 16, 16, 2, cudaMemcpyHostToDevice));
  SHOW(cudaMemset2D(device, 8, 0, 16, 1));
  SHOW(cudaMemset2D(device, 8, 0, 16, 2));
  const auto copy_box = [](cudaExtent extent, cudaPos to = {}) {
    const cudaMemcpy3DParms copy = {
        nullptr, {}, {host, 16, 16, 2}, nullptr, to, {device, 16, 16, 2}, extent, cudaMemcpyHostToDevice};
    return cudaMemcpy3D(&copy);
  };
  SHOW(copy_box({16, 2, 2}));
  SHOW(copy_box({16, 4, 2}));
  SHOW(copy_box({16, 4, 1}));
  SHOW(copy_box({16, 2, 2}, {4, 0, 0}));
  SHOW(copy_box({16, 2, 2}, {0, 1, 0}));
  SHOW(cudaMemset3D({device, 16, 16, 2}, 0, {16, 4, 2}));
  SHOW(cudaMemset3D({device, 16, 16, 2}, 0, {16, 4, 1}));
}

void registration() {
  SHOW(cudaHostRegister(host, sizeof host, 0x100));
  SHOW(cudaHostRegister(pinned, 64, 0));
  SHOW(cudaHostRegister(device, 64, 0));
}

void managed_memory() {
  SHOW(cudaMemPrefetchAsync(managed, 0, gpu, 0));
  SHOW(cudaMemPrefetchAsync(managed, 64, gpu, 1));
  SHOW(cudaMemPrefetchAsync(managed, 64, nowhere, 0));
  SHOW(cudaMemAdvise(managed, 0, cudaMemAdviseSetReadMostly, gpu));
  SHOW(cudaMemAdvise(managed, 64, cudaMemAdviseSetPreferredLocation, nowhere));
  SHOW(cudaStreamAttachMemAsync(cudaStreamLegacy, managed, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(stream, managed, 64, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(stream, managed + 4, 0, cudaMemAttachSingle));
  SHOW(cudaStreamAttachMemAsync(stream, managed, 4096, cudaMemAttachGlobal));
  SHOW(cudaFreeAsync(managed, stream));
}

void arrays() {
  cudaArray_t array;
  SHOW(cudaMallocArray(&array, &floats, 131072, 4));
  SHOW(cudaMallocArray(&array, &floats, 131073, 4));
  SHOW(cudaMallocArray(&array, &floats, 131073, 0));
  SHOW(cudaMallocArray(&array, &floats, 4, 65537));
  SHOW(cudaMallocArray(&array, &floats, 4, 4, cudaArrayLayered));
  SHOW(cudaMalloc3DArray(&array, &floats, {4, 0, 4}));
  SHOW(cudaMalloc3DArray(&array, &floats, {4, 4, 32769}));
  SHOW(cudaMalloc3DArray(&array, &floats, {4, 4, 2049}, cudaArrayLayered));
  SHOW(cudaMalloc3DArray(&array, &floats, {4, 8, 6}, cudaArrayCubemap));
  SHOW(cudaMalloc3DArray(&array, &floats, {4, 4, 5}, cudaArrayCubemap));
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &floats, 4, 4);
  cudaSurfaceObject_t surface;
  SHOW(cudaCreateSurfaceObject(&surface, &resource));
}

void textures() {
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  const auto linear = [&](int offset, size_t bytes, cudaChannelFormatDesc format = floats) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {reinterpret_cast<char*>(device) + offset, format, bytes};
    return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  };
  const auto pitched = [&](int offset, size_t pitch, size_t height = 4) {
    cudaResourceDesc resource = {cudaResourceTypePitch2D};
    resource.res.pitch2D = {reinterpret_cast<char*>(device) + offset, floats, 4, height, pitch};
    return cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  };
  SHOW(linear(4, 64));
  SHOW(linear(16, 64));
  SHOW(linear(32, 64));
  SHOW(linear(256, 64));
  SHOW(linear(512, 64));
  SHOW(linear(0, 1 << 17));
  SHOW(pitched(32, 32));
  SHOW(pitched(256, 32));
  SHOW(pitched(512, 32));
  SHOW(pitched(0, 16));
  SHOW(pitched(0, 32, 65001));
  sampling.readMode = cudaReadModeNormalizedFloat;
  SHOW(linear(0, 64));
  SHOW(linear(0, 64, cudaCreateChannelDescHalf()));
  SHOW(pitched(0, 32));
}

void graphs() {
  int* scratch;
  cudaGraph_t graph, plain;
  cudaGraphExec_t first, second;
  cudaGraphNode_t node, next;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMallocAsync(&scratch, 4, stream);
  set<<<1, 1, 0, stream>>>(scratch);
  cudaStreamEndCapture(stream, &graph);
  SHOW(cudaGraphClone(&plain, graph));
  cudaGraphCreate(&plain, 0);
  SHOW(cudaGraphAddChildGraphNode(&node, plain, nullptr, 0, graph));
  SHOW(cudaGraphInstantiate(&first, graph));
  SHOW(cudaGraphInstantiate(&second, graph));
  SHOW(cudaGraphLaunch(first, stream));
  SHOW(cudaGraphLaunch(first, stream));
  SHOW(cudaFreeAsync(scratch, stream));
  SHOW(cudaGraphLaunch(first, stream));
  cudaStreamSynchronize(stream);
  SHOW(cudaFree(scratch));
  cudaGraphExecDestroy(first);
  SHOW(cudaGraphInstantiate(&second, graph, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  SHOW(cudaGraphLaunch(second, stream));
  SHOW(cudaGraphLaunch(second, stream));
  size_t count = 1;
  cudaGraphGetNodes(graph, &node, &count);
  SHOW(cudaGraphDestroyNode(node));

  cudaGraphAddEmptyNode(&node, plain, nullptr, 0);
  const cudaGraphNode_t twice[] = {node, node};
  SHOW(cudaGraphAddEmptyNode(&next, plain, twice, 2));
  SHOW(cudaGraphAddDependencies(plain, &node, &node, nullptr, 1));
  SHOW(cudaGraphInstantiate(&first, plain, 1 << 10));
  SHOW(cudaGraphInstantiate(&first, plain, cudaGraphInstantiateFlagUpload));
}

void settings() {
  size_t bytes;
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 600 << 10));
  SHOW(cudaDeviceSetLimit(cudaLimitStackSize, 1001));
  cudaDeviceGetLimit(&bytes, cudaLimitStackSize);
  std::printf("%zu\n", bytes);
  SHOW(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 256));
  SHOW(cudaDeviceSetCacheConfig(static_cast<cudaFuncCache>(7)));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 16 << 20));
  greet<<<1, 1>>>();
  cudaDeviceSynchronize();
  SHOW(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 32 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
}

void device_heap() {
  int** slot = reinterpret_cast<int**>(pinned);
  allocate<<<1, 1>>>(slot);
  cudaDeviceSynchronize();
  SHOW(cudaMemcpy(*slot, host, 4, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, *slot, 4, cudaMemcpyDeviceToDevice));
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
}

void cooperative_grids() {
  SHOW(cudaLaunchCooperativeKernel(nothing, 200, 1024, nullptr));
  SHOW(cudaLaunchCooperativeKernel(nothing, 265, 1024, nullptr));
  int blocks, multiprocessors;
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 1024, 0);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  SHOW(cudaLaunchCooperativeKernel(nothing, blocks * multiprocessors, 1024, nullptr));
  SHOW(cudaLaunchCooperativeKernel(nothing, blocks * multiprocessors + 1, 1024, nullptr));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  cudaMalloc(&device, 1 << 16);
  cudaMallocHost(&pinned, 4096);
  cudaMallocManaged(&managed, 4096);
  cudaStreamCreate(&stream);
  for (void (*scene)() : {events, pitches, registration, graphs, settings, device_heap, cooperative_grids, arrays,
                          textures, managed_memory}) {
    scene();
  }
}
