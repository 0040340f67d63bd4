// What orders a grid, its children and its tail launches, and what a child may be given.
#include "support.cuh"

constexpr int kThreads = 64;

__global__ void produce(int* data) { data[threadIdx.x] = 1; }
__global__ void increment(int* data) { ++data[threadIdx.x]; }

// A parent and its child.

__global__ void read_after_a_barrier(const int* data, int* out) {
  out[threadIdx.x] = data[threadIdx.x];  // error: race, says: with __syncthreads\(\) between them
}
__global__ void launches_for_its_block(int* data, int* out, bool fixed) {
  data[threadIdx.x] = 1;
  if (fixed) __syncthreads();
  if (threadIdx.x == 0) read_after_a_barrier<<<1, kThreads>>>(data, out);
}

__global__ void read_own_element(const int* data, int* out) { *out = *data; }  // error: race, says: before its launch
__global__ void writes_after_its_launch(int* data, int* out, bool fixed) {
  if (fixed) data[threadIdx.x] = 1;
  read_own_element<<<1, 1>>>(data + threadIdx.x, out + threadIdx.x);
  if (!fixed) data[threadIdx.x] = 1;
}

__global__ void give_result(int* data) { *data = 1; }  // error: race, says: move this read into .*cudaStreamTailLaunch
__global__ void ask_for_result(int* data) { give_result<<<1, 1>>>(data); }
__global__ void use_result(const int* data, int* out) { *out = *data; }
__global__ void reads_a_grandchilds_result(int* data, int* out, bool fixed) {
  if (threadIdx.x != 0) return;
  ask_for_result<<<1, 1>>>(data);
  __threadfence();
  if (fixed) {
    use_result<<<1, 1, 0, cudaStreamTailLaunch>>>(data, out);
  } else {
    *out = *data;
  }
}

__global__ void read_all_blocks(const int* data, int* out) {
  *out = data[0] + data[1];  // error: race, says: was launched from device code under kernel 'launches_for_its_grid'
}
__global__ void launches_for_its_grid(int* data, int* out, bool fixed) {
  if (threadIdx.x == 0) data[blockIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0 && blockIdx.x == 0) read_all_blocks<<<1, 1, 0, fixed ? cudaStreamTailLaunch : nullptr>>>(data, out);
}

// The last block to arrive has acquired what the others wrote, and passes that on.
__global__ void read_two(const int* data, int* out) { out[1] = data[0] + data[1]; }
__global__ void last_block_launches(int* data, int* out, bool /*fixed*/) {
  if (threadIdx.x != 0) return;
  data[blockIdx.x] = 1;
  __threadfence();
  if (atomicAdd(out, 1) != gridDim.x - 1) return;
  __threadfence();
  read_two<<<1, 1>>>(data, out);
}

// A parent may wait for a flag, as for any other kernel's.
__global__ void publish(int* data, int* flag) {
  *data = 1;
  __threadfence();
  atomicExch(flag, 1);
}
__global__ void polls_its_child(int* data, int* out, bool /*fixed*/) {
  if (threadIdx.x != 0) return;
  publish<<<1, 1, 0, cudaStreamFireAndForget>>>(data, data + 1);
  while (atomicAdd(data + 1, 0) == 0) {
  }
  __threadfence();
  *out = *data;
}

// Children among themselves.

__global__ void count_block(int* data) { ++*data; }  // error: race, says: each block has a NULL stream of its own
__global__ void null_streams(int* data, int* /*out*/, bool fixed) {
  if (threadIdx.x < 2) count_block<<<1, 1>>>(data + (fixed ? blockIdx.x : 0));
}

__global__ void count_thread(int* data) { ++*data; }  // error: race, says: a cudaStreamPerThread of its own
__global__ void per_thread_streams(int* data, int* /*out*/, bool fixed) {
  if (threadIdx.x < 2) count_thread<<<1, 1, 0, fixed ? nullptr : cudaStreamPerThread>>>(data);
}

__global__ void count_forgotten(int* data) { ++*data; }  // error: race, says: cudaStreamFireAndForget is ordered against
__global__ void forgotten_launches(int* data, int* /*out*/, bool fixed) {
  for (int i = 0; threadIdx.x == 0 && i < 2; ++i)
    count_forgotten<<<1, 1, 0, fixed ? cudaStreamTailLaunch : cudaStreamFireAndForget>>>(data);
}

__global__ void named_streams(int* data, int* out, bool fixed) {
  if (threadIdx.x != 0) return;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  produce<<<1, 1>>>(data);
  cudaEventRecord(event);
  if (fixed) cudaStreamWaitEvent(stream, event);
  cudaMemcpyAsync(out, data, sizeof(int), cudaMemcpyDefault, stream);  // error: race, says: not even the NULL stream
}

// Memory.

__global__ void read_shared(const int* tile, int* out) {
  __shared__ int own[kThreads];
  own[threadIdx.x] = 0;
  out[threadIdx.x] = tile[threadIdx.x] + own[threadIdx.x];  // error: invalid-pointer, says: launching block's shared
}
__global__ void passes_shared(int* data, int* out, bool fixed) {
  __shared__ int tile[kThreads];
  tile[threadIdx.x] = 1;
  __syncthreads();
  if (threadIdx.x == 0) read_shared<<<1, kThreads>>>(fixed ? data : tile, out);
}

struct View {
  int count;
  const int* values;
};
__global__ void read_local(View view, int* out) {
  *out = view.values[view.count - 1];  // error: invalid-pointer, says: launching thread's local
}
__global__ void passes_local(int* data, int* out, bool fixed) {
  const int values[2] = {data[0], data[1]};
  if (threadIdx.x == 0) read_local<<<1, 1>>>({2, fixed ? data : values}, out);
}

__global__ void fills_shared(int* data, int* /*out*/, bool fixed) {
  __shared__ int tile[4];
  if (threadIdx.x == 0) cudaMemsetAsync(fixed ? data : tile, 0, sizeof tile);  // error: invalid-pointer, says: no shared
}

__global__ void use_scratch(int* scratch) { *scratch = 1; }  // error: use-after-free
__global__ void free_scratch(int* scratch) { cudaFree(scratch); }
__global__ void frees_early(int* /*data*/, int* /*out*/, bool fixed) {
  if (threadIdx.x != 0) return;
  int* scratch = nullptr;
  cudaMalloc(&scratch, sizeof(int));
  use_scratch<<<1, 1>>>(scratch);
  if (fixed) {
    free_scratch<<<1, 1>>>(scratch);
  } else {
    cudaFree(scratch);
  }
}

// Launches that are refused.

__global__ void block_too_large(int* data, int* /*out*/, bool fixed) {
  if (threadIdx.x == 0) produce<<<1, 2048>>>(data);  // error: api-error, says: its block is \(2048,1,1\)
  if (fixed) cudaGetLastError();
}

__global__ void use_stream(int* data, cudaStream_t stream) {
  produce<<<1, 1, 0, stream>>>(data);  // error: api-error, says: not one that this grid has created
}
__global__ void passes_a_stream(int* data, int* /*out*/, bool fixed) {
  if (threadIdx.x != 0) return;
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  use_stream<<<1, 1, 0, stream>>>(data, fixed ? nullptr : stream);
}

// The host.

__global__ void with_all_kinds(int* data) {
  increment<<<1, 1, 0, cudaStreamFireAndForget>>>(data);
  increment<<<1, 1>>>(data + 1);
  increment<<<1, 2, 0, cudaStreamTailLaunch>>>(data);
}

void host_and_children(bool fixed) {
  int* data = managed<int>(2);
  for (int i = 0; i < 3; ++i) with_all_kinds<<<1, 1>>>(data);
  increment<<<1, 1>>>(data);
  if (fixed) cudaStreamSynchronize(nullptr);
  data[1] = 0;  // error: race, says: under a kernel on the default stream
  cudaDeviceSynchronize();
}

// A child of a dependent launch follows the kernel before that, and its children, only if its launching thread has waited.
__global__ void read_dependent(const int* data, int* out) { *out = *data; }  // error: race
__global__ void dependent_parent(const int* data, int* out, bool waits) {
  if (waits) cudaGridDependencySynchronize();
  read_dependent<<<1, 1>>>(data, out);
}

void dependent_launch(bool fixed) {
  int *data = zeros<int>(2), *out = zeros<int>(1);
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config = {1, 1, 0, nullptr, &early, 1};
  with_all_kinds<<<1, 1>>>(data);
  cudaLaunchKernelEx(&config, dependent_parent, data, out, fixed);
  cudaDeviceSynchronize();
}

int main(int argc, char**) {
  const bool fixed = argc > 1;
  const auto run = [&](int blocks, auto... parents) {
    (parents<<<blocks, kThreads>>>(zeros<int>(kThreads), zeros<int>(kThreads), fixed), ...);
    cudaDeviceSynchronize();
  };
  run(1, launches_for_its_block, writes_after_its_launch, reads_a_grandchilds_result, polls_its_child);
  run(2, launches_for_its_grid, last_block_launches, null_streams);
  run(1, per_thread_streams, forgotten_launches, named_streams);
  run(1, passes_shared, passes_local, fills_shared, frees_early, block_too_large, passes_a_stream);
  host_and_children(fixed);
  dependent_launch(fixed);
}
