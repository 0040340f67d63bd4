// Launches from device code, and the rest of the device runtime.
#include "show.h"

__global__ void append_elsewhere(int* number, int digit);
__device__ void launch_elsewhere(int* number);

static __global__ void append(int* number, int digit) { *number = *number * 10 + digit; }

// Ways to name a kernel and to give it arguments.

namespace shapes {

struct Box {
  char tag;
  double scale;
  int sides[3];
};

template <class T, int kStep = 1>
__global__ void fill(T* out, T first) {
  out[threadIdx.x] = first + kStep * threadIdx.x;
}

__global__ void measure(int* out, Box box, const int* absent, short extra = 7) {
  *out = box.tag + box.scale * box.sides[2] + (absent == nullptr) + extra;
}

__global__ void overloaded(int* out, int) { *out = 1; }
__global__ void overloaded(int* out, float) { *out = 2; }

}  // namespace shapes

template <class Body>
__global__ void apply(Body body) {
  body(threadIdx.x);
}

__global__ void geometry(int* out) {
  extern __shared__ int slots[];
  slots[threadIdx.y] = gridDim.y * 100 + blockDim.y * 10;
  __syncthreads();
  if (threadIdx.y == 0 && blockIdx.y == 1) *out = slots[2];
}

#define LAUNCH_ONE(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)
#define CONFIGURED(grid, block) <<<grid, block>>>

__host__ __device__ void from_either_side(int* number) { append<<<1, 1>>>(number, 5); }

template <class Kernel>
__device__ void through_a_pointer(Kernel kernel, int* number) {
  kernel<<<1, 1>>>(number, 6);
}

template <class T>
__global__ void spellings(T* out) {
  shapes::fill<<<1, 2>>>(out, 10);
  shapes::fill<T, 5><<<1, 2>>>(out + 2, 20);
  shapes::measure<<<1, 1>>>(out + 4, {1, 2.0, {3, 4, 5}}, NULL);
  if (out != nullptr)
    ::shapes::overloaded<<<1, 1>>>(out + 5, 1.0f);
  else
    shapes::overloaded<<<1, 1>>>(out + 5, 1);
  geometry<<<dim3(1, 2), dim3(1, 3), 3 * sizeof(int)>>>(out + 6);
  apply<<<1, 2>>>([=](int i) { out[7 + i] = 30 + i; });
  LAUNCH_ONE(append, out + 9, 1);
  append_elsewhere<<<1, 1>>>(out + 9, 2);
  launch_elsewhere(out + 9);
  from_either_side(out + 9);
  through_a_pointer(append, out + 9);
  append CONFIGURED(1, 1)(out + 10, 7);

  struct Arguments {
    int* number;
    int digit;
  };
  auto* packed = static_cast<Arguments*>(cudaGetParameterBuffer(alignof(Arguments), sizeof(Arguments)));
  *packed = {out + 10, 8};
  cudaLaunchDevice(reinterpret_cast<void*>(&append_elsewhere), packed, 1, 1, 0, nullptr);
}

// Order.

__global__ void append_with_tail(int* number, int digit) {
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(number, digit + 1);
  append<<<1, 1, 0, cudaStreamFireAndForget>>>(number, digit);
}

__global__ void streams(int* out) {
  append_with_tail<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 3);
  append<<<1, 1, 0, cudaStreamTailLaunch>>>(out, 5);
  append_with_tail<<<1, 1>>>(out, 1);

  cudaStream_t one, other;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  append<<<1, 1, 0, one>>>(out + 1, 1);
  cudaEventRecord(event, one);
  cudaStreamWaitEvent(other, event, 0);
  append<<<1, 1, 0, other>>>(out + 1, 2);
  cudaMemcpyAsync(out + 2, out + 1, sizeof(int), cudaMemcpyDeviceToDevice, other);
  cudaMemsetAsync(out + 1, 0, 1, other);
  cudaEventDestroy(event);
  cudaStreamDestroy(one);
  cudaStreamDestroy(other);

  append<<<1, 1, 0, cudaStreamPerThread>>>(out + 3, 1);
  append<<<1, 1, 0, cudaStreamPerThread>>>(out + 3, 2);
}

__global__ void sum_tree(int* total, int depth) {
  atomicAdd(total, 1);
  if (depth != 0) sum_tree<<<1, 2, 0, cudaStreamFireAndForget>>>(total, depth - 1);
}

__global__ void count_down(int* steps, int left) {
  ++*steps;
  if (left != 0) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(steps, left - 1);
}

// Memory.

__global__ void sum_and_free(int* values, int* out) {
  *out = values[0] + values[1] + values[2];
  cudaFree(values);
}

__global__ void memory(int* out) {
  int* values = nullptr;
  cudaMalloc(&values, 3 * sizeof(int));
  shapes::fill<<<1, 3>>>(values, 10);
  cudaMemcpy2DAsync(out + 1, sizeof(int), values, 2 * sizeof(int), sizeof(int), 2, cudaMemcpyDeviceToDevice);
  shapes::fill<<<1, 5>>>(out + 3, 0x101);
  cudaMemset2DAsync(out + 3, 2 * sizeof(int), 0, 1, 2);
  cudaMemset3DAsync({out + 6, sizeof(int), sizeof(int), 1}, 0, {1, 1, 2});
  cudaMemcpy3DParms box = {};
  box.srcPtr = {values, sizeof(int), sizeof(int), 1};
  box.srcPos = {0, 0, 1};
  box.dstPtr = {out + 8, sizeof(int), sizeof(int), 1};
  box.extent = {sizeof(int), 1, 2};
  box.kind = cudaMemcpyDeviceToDevice;
  cudaMemcpy3DAsync(&box);
  sum_and_free<<<1, 1, 0, cudaStreamTailLaunch>>>(values, out);
}

// Errors and questions.

// A fix-it would show in the text of a macro's argument, so these take a label instead.
#define SHOW_HERE(label, ...) printf("%s: %d\n", label, ((__VA_ARGS__), cudaGetLastError()))

__global__ void __launch_bounds__(32) bounded() {}
__global__ void nothing() {}

__global__ void errors(int* out) {
  SHOW_HERE("an empty grid", nothing<<<0, 1>>>());
  SHOW_HERE("a large block", nothing<<<1, 2048>>>());
  SHOW_HERE("a high grid", nothing<<<dim3(1, 70000), 1>>>());
  SHOW_HERE("much shared memory", nothing<<<1, 1, 50000>>>());
  SHOW_HERE("past the launch bounds", bounded<<<1, 64>>>());
  SHOW_HERE("the legacy stream", nothing<<<1, 1, 0, cudaStreamLegacy>>>());
  cudaStream_t stream;
  cudaEvent_t event;
  void* memory;
  SHOW_HERE("a blocking stream", cudaStreamCreateWithFlags(&stream, cudaStreamDefault));
  SHOW_HERE("a timed event", cudaEventCreateWithFlags(&event, cudaEventDefault));
  SHOW_HERE("an untimed event", cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  SHOW_HERE("a wait before any record", cudaStreamWaitEvent(0, event, 0));
  SHOW_HERE("a record", cudaEventRecord(event));
  SHOW_HERE("a record in the tail", cudaEventRecord(event, cudaStreamTailLaunch));
  SHOW_HERE("a forgotten record", cudaEventRecord(event, cudaStreamFireAndForget));
  SHOW_HERE("a wait in the tail", cudaStreamWaitEvent(cudaStreamTailLaunch, event, 0));
  SHOW_HERE("a forgotten wait", cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
  SHOW_HERE("a copy from the host", cudaMemcpyAsync(out, out + 1, 4, cudaMemcpyHostToDevice));
  SHOW_HERE("a copy of the default kind", cudaMemcpyAsync(out, out + 1, 4, cudaMemcpyDefault));
  SHOW_HERE("an empty copy", cudaMemcpyAsync(out, out + 1, 0, cudaMemcpyDeviceToDevice));
  SHOW_HERE("a fill in the tail", cudaMemsetAsync(out + 2, 0, 4, cudaStreamTailLaunch));
  SHOW_HERE("a forgotten fill", cudaMemsetAsync(out + 3, 0, 4, cudaStreamFireAndForget));
  SHOW_HERE("more than the heap", cudaMalloc(&memory, size_t{1} << 32));
  SHOW_HERE("freeing null", cudaFree(nullptr));

  nothing<<<0, 1>>>();
  nothing<<<1, 1>>>();
  const cudaError_t peeked = cudaPeekAtLastError(), got = cudaGetLastError();
  printf("%s %d, then %s\n", cudaGetErrorName(peeked), got, cudaGetErrorString(cudaGetLastError()));
}

__global__ void questions() {
  int device = -1, count = 0, lanes = 0, blocks = 0;
  size_t pending = 0;
  cudaFuncCache cache;
  cudaFuncAttributes attributes;
  cudaGetDevice(&device);
  cudaGetDeviceCount(&count);
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device);
  cudaDeviceGetLimit(&pending, cudaLimitDevRuntimePendingLaunchCount);
  cudaDeviceGetCacheConfig(&cache);
  cudaFuncGetAttributes(&attributes, bounded);
  SHOW_HERE("the questions", cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 256, 0));
  SHOW_HERE("another device", cudaDeviceGetAttribute(&count, cudaDevAttrWarpSize, 99));
  printf("device %d of %d, %d lanes, %d pending launches, cache %d, %d threads, %d blocks\n", device, count, lanes,
         static_cast<int>(pending), cache, attributes.maxThreadsPerBlock, blocks);
}

__global__ void many_tails(int* refused) {
  for (int i = 0; i < 2100; ++i) {
    nothing<<<1, 1, 0, cudaStreamTailLaunch>>>();
    *refused += cudaGetLastError() == cudaErrorLaunchPendingCountExceeded;
  }
}

__global__ void errors_are_a_threads_own(int* out) {
  if (threadIdx.x == 1) nothing<<<0, 1>>>();
  __syncthreads();
  out[threadIdx.x] = cudaGetLastError() != cudaSuccess;
}

int main() {
  constexpr int kCount = 11;
  int* out = nullptr;
  cudaMalloc(&out, kCount * sizeof(int));
  const auto run = [&](const char* label, int count, auto launch) {
    cudaMemset(out, 0, kCount * sizeof(int));
    launch();
    if (const cudaError_t error = cudaDeviceSynchronize()) show(label, error);
    print(label, out, count);
  };
  run("spellings", 11, [&] { spellings<<<1, 1>>>(out); });
  run("from the host", 1, [&] { from_either_side(out); });
  run("streams", 4, [&] { streams<<<1, 1>>>(out); });
  run("a tree", 1, [&] { sum_tree<<<1, 1>>>(out, 6); });
  run("a chain of tail launches", 1, [&] { count_down<<<1, 1>>>(out, 300); });
  run("memory", 10, [&] { memory<<<1, 1>>>(out); });
  run("whose error", 3, [&] { errors_are_a_threads_own<<<1, 3>>>(out); });
  run("too many tail launches", 1, [&] { many_tails<<<1, 1>>>(out); });
  SHOW(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096));
  run("errors", 1, [&] { errors<<<1, 1>>>(out); });
  questions<<<1, 1>>>();
  SHOW(cudaDeviceSynchronize());
}
