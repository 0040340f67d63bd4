// Which calls a stream capture forbids in each mode, and whether they spoil it.
#include <thread>

#include "show.h"

cudaStream_t captured, other;
cudaStreamCaptureMode mode;

__global__ void nothing() {}

template <class Call>
void attempt(const char* text, Call call) {
  cudaGraph_t graph;
  cudaStreamBeginCapture(captured, mode);
  nothing<<<1, 1, 0, captured>>>();
  const char* result = cudaGetErrorName(call());
  std::printf("%s: %s, then %s\n", text, result, cudaGetErrorName(cudaStreamEndCapture(captured, &graph)));
  cudaGetLastError();
}
#define ATTEMPT(...) attempt(#__VA_ARGS__, [&] { return __VA_ARGS__; })

cudaError_t wait_on_another_thread() {
  cudaError_t result;
  std::thread([&] { result = cudaStreamSynchronize(other); }).join();
  return result;
}

cudaError_t launch_too_wide() {
  nothing<<<1, 2000, 0, captured>>>();
  return cudaGetLastError();
}

void ignore(cudaStream_t, cudaError_t, void*) {}

void try_each_call() {
  static int host[1024];
  int *device, *managed;
  void *pooled, *spare;
  float milliseconds;
  cudaEvent_t done, inside;
  cudaGraph_t graph;
  cudaGraphExec_t executable, second;
  cudaMemPool_t pool;
  const cudaMemLocation location = {cudaMemLocationTypeDevice, 0};
  cudaMalloc(&device, sizeof host);
  cudaMemset(device, 0, sizeof host);
  cudaMallocManaged(&managed, sizeof host);
  cudaMallocAsync(&pooled, 16, other);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaEventCreate(&done);
  cudaEventCreate(&inside);
  cudaEventRecord(done, other);
  cudaGraphCreate(&graph, 0);
  cudaGraphInstantiate(&executable, graph);
  cudaDeviceSynchronize();

  ATTEMPT(cudaStreamSynchronize(other));
  ATTEMPT(cudaStreamQuery(other));
  ATTEMPT(cudaEventSynchronize(done));
  ATTEMPT(cudaEventQuery(done));
  ATTEMPT(cudaEventElapsedTime(&milliseconds, done, done));
  ATTEMPT(cudaDeviceSynchronize());
  ATTEMPT(wait_on_another_thread());
  ATTEMPT(cudaMalloc(&spare, 0));
  ATTEMPT(cudaFree(nullptr));
  ATTEMPT(cudaMallocAsync(&spare, 16, other));
  ATTEMPT(cudaFreeAsync(pooled, captured));
  ATTEMPT(cudaFreeAsync(pooled, other));
  ATTEMPT(cudaMemPoolTrimTo(pool, 0));
  ATTEMPT(cudaHostRegister(host, sizeof host, 0));
  ATTEMPT(cudaMemcpy(device, host, 4, cudaMemcpyHostToDevice));
  ATTEMPT(cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost));
  ATTEMPT(cudaMemPrefetchAsync(managed, 64, location, 0, captured));
  ATTEMPT(cudaStreamAttachMemAsync(captured, managed, 0, cudaMemAttachGlobal));
  ATTEMPT(cudaStreamAddCallback(captured, ignore, nullptr, 0));
  ATTEMPT(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  ATTEMPT(cudaGraphLaunch(executable, captured));
  ATTEMPT(cudaGraphInstantiate(&second, graph));
  ATTEMPT(cudaGraphExecDestroy(executable));
  ATTEMPT(launch_too_wide());
  ATTEMPT(cudaEventRecord(inside, captured), cudaEventQuery(inside));
  SHOW(cudaEventSynchronize(inside));
  SHOW(cudaStreamWaitEvent(other, inside));
}

int main() {
  cudaStreamCreateWithFlags(&captured, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  for (const auto each : {cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed}) {
    std::printf("mode %d\n", mode = each);
    try_each_call();
  }
}
