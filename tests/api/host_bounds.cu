// Copies that leave an object of the host's. Each is `extra` elements too long, which is none in the repaired program.
#include <cublas_v2.h>
#include <cuda.h>
#include <malloc.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include <array>
#include <csetjmp>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <vector>

constexpr int kCount = 32;
constexpr size_t kBytes = kCount * sizeof(int);
constexpr auto kIn = cudaMemcpyHostToDevice, kOut = cudaMemcpyDeviceToHost;

__constant__ int table[2 * kCount];
int *device, global_array[kCount];
const int constants[kCount] = {1};
int extra;
size_t bytes;

void expect(bool condition) {
  if (!condition) abort();
}

void heap_blocks() {
  cudaMemcpy(malloc(kBytes), device, bytes, kOut);                         // fault: out-of-bounds
  cudaMemcpy(device, calloc(kCount, sizeof(int)), bytes, kIn);             // fault: out-of-bounds
  cudaMemcpy(realloc(malloc(4096), kBytes), device, bytes, kOut);          // fault: out-of-bounds
  cudaMemcpy(aligned_alloc(64, kBytes), device, bytes, kOut);              // fault: out-of-bounds
  cudaMemcpy(new int[kCount], device, bytes, cudaMemcpyDefault);           // fault: out-of-bounds
  cudaMemcpy(new (std::align_val_t(128)) int[kCount], device, bytes, kOut);  // fault: out-of-bounds
  void* aligned;
  expect(posix_memalign(&aligned, 256, kBytes) == 0);
  cudaMemcpyAsync(device, aligned, bytes, kIn);  // fault: out-of-bounds
  cudaMemset(device, 1, bytes);
  for (const size_t count : {size_t{300}, size_t{70000}, size_t{3} << 20}) {
    std::vector<int> large(count);
    cudaMemcpy(&large[count - kCount], device, bytes, kOut);  // fault: out-of-bounds
    expect(large.back() == 0x01010101);
  }
  std::vector<int> vector(kCount);
  cudaMemcpy(vector.data() + kCount, device, extra * sizeof(int), kOut);  // fault: out-of-bounds
  cudaMemcpy(device, vector.data() - extra, kBytes, kIn);                 // fault: out-of-bounds
}

void other_calls() {
  std::vector<int> host(kCount);
  cudaMemcpy2D(host.data(), 16, device, 16, 16, 8 + extra, kOut);  // fault: out-of-bounds
  const cudaMemcpy3DParms box = {nullptr, {}, {device, 16, 16, 2}, nullptr, {}, {host.data(), 16, 16, 2}, {16, 2, 4u + extra}, kOut};
  cudaMemcpy3D(&box);                                                          // fault: out-of-bounds
  cudaMemcpyToSymbol(table, host.data(), bytes);                               // fault: out-of-bounds
  cudaMemcpyFromSymbolAsync(host.data(), table, bytes);                        // fault: out-of-bounds
  cuMemcpyDtoH(host.data(), reinterpret_cast<CUdeviceptr>(device), bytes);     // fault: out-of-bounds
  cublasGetVector(kCount / 2 + extra, sizeof(int), device, 1, host.data(), 2);  // fault: out-of-bounds
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, host.data(), device, bytes, kOut);  // fault: out-of-bounds
  cudaGraphInstantiate(&executable, graph);
  cudaGraphLaunch(executable, nullptr);
  cudaHostRegister(host.data(), bytes, 0);
  cudaMemset(host.data(), 0, bytes);  // fault: out-of-bounds
  cudaHostUnregister(host.data());
}

void thrust_copies() {
  const thrust::device_vector<int> source(kCount + extra, 1);
  std::vector<int> same(kCount);
  std::vector<double> converted(kCount);
  thrust::copy(source.begin(), source.end(), same.begin());       // fault: out-of-bounds
  thrust::copy(source.begin(), source.end(), converted.begin());  // fault: out-of-bounds
  thrust::copy_n(converted.data(), kCount + extra, thrust::device_pointer_cast(device));  // fault: out-of-bounds
}

void static_variables() {
  static int counts[kCount];
  cudaMemcpy(global_array, device, bytes, kOut);  // fault: out-of-bounds
  cudaMemcpy(counts, device, bytes, kOut);        // fault: out-of-bounds
  cudaMemcpy(device, constants, bytes, kIn);      // fault: out-of-bounds
}

[[gnu::noinline]] void fetch(int* to) {
  cudaMemcpy(to, device, bytes, kOut);  // fault: out-of-bounds
}

template <class T>
[[gnu::noinline]] void download(T& to) {
  cudaMemcpy(&to, device, sizeof to + extra, kOut);  // fault: out-of-bounds
}

void local_variables() {
  int array[kCount], result, sized_at_run_time[bytes / sizeof(int) - extra], for_a_helper[kCount];
  std::array<int, kCount> wrapped;
  cudaMemcpy(array + 1, device, bytes - sizeof(int), kOut);       // fault: out-of-bounds
  cudaMemcpy(&result, device, (1 + extra) * sizeof(int), kOut);   // fault: out-of-bounds
  cudaMemcpy(wrapped.data(), device, bytes, kOut);                // fault: out-of-bounds
  cudaMemcpy(sized_at_run_time, device, bytes, kOut);             // fault: out-of-bounds
  fetch(for_a_helper);
  int2 pair;
  download(pair);
}

// The rest is always legal. First, memory that smaller variables have held.
std::jmp_buf way_out;

[[gnu::noinline]] void copy_in(const void* from, size_t size) { cudaMemcpy(device, from, size, kIn); }

[[gnu::noinline]] void leave_small_arrays(int depth, bool throws) {
  char small[24] = {};
  copy_in(small, sizeof small);
  if (depth > 0) leave_small_arrays(depth - 1, throws);
  if (throws) throw std::runtime_error("out");
  if (depth == 0) std::longjmp(way_out, 1);
}

volatile auto copy_in_unseen = copy_in;

[[gnu::noinline]] void copy_from_all_over_the_stack() {
  struct {
    int first;
    char rest[2048];
  } unannounced;
  for (size_t offset = 0; offset < sizeof unannounced.rest - 64; offset += 8) copy_in_unseen(unannounced.rest + offset, 64);
}

void reused_memory() {
  try {
    leave_small_arrays(8, true);
  } catch (const std::runtime_error&) {
  }
  copy_from_all_over_the_stack();
  if (setjmp(way_out) == 0) leave_small_arrays(8, false);
  copy_from_all_over_the_stack();
  {
    int small[2] = {};
    copy_in(small, sizeof small);
  }
  {
    int large[kCount] = {};
    copy_in(large, sizeof large);
  }
  for (size_t size = 1; size < 3000; size += 37) copy_in(std::make_unique<char[]>(size).get(), size);
  void* block = calloc(1, 1);
  copy_in(block, malloc_usable_size(block));
}

int main(int argc, char**) {
  extra = argc > 1 ? 0 : 1;
  bytes = (kCount + extra) * sizeof(int);
  cudaMalloc(&device, 4096);
  cudaMemset(device, 0, 4096);
  for (void (*scene)() : {heap_blocks, other_calls, thrust_copies, static_variables, local_variables, reused_memory}) {
    scene();
  }
}
