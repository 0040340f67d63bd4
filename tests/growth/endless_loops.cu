// Loops that a program might run for a day: PROGRAM CASE ITERATIONS. It prints its peak memory in KiB after half of the
// iterations and after all. Each case ends in a fault whose other half came before the loop. See growth_test.py.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>

#include "../checks/support.cuh"

cudaStream_t stream, other;
int* words;

__global__ void before(int* word) { *word = 1; }
__global__ void after(int* word) { *word = 2; }
__global__ void bump(int* word) { *word += 1; }

// Its idle blocks take their ticks and hardly any time.
__global__ void few_with_barriers(int* word, unsigned busy_blocks) {
  if (blockIdx.x < busy_blocks) {
    __syncthreads();
    word[blockIdx.x] = 1;
  }
}

__global__ void produce(int* data, int* flag) {
  *data = 1;
  __threadfence();
  atomicExch(flag, 1);
}

__global__ void consume(int* data, int* flag) {
  if (atomicAdd(flag, 0) == 0) return;
  __threadfence();
  *data = 2;
  __threadfence();
  atomicExch(flag + 1, 1);
}

__global__ void take_lock(int* data, int* lock) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  __threadfence();
  *data += 1;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void announce(int* flag) {
  __threadfence_system();
  atomicAdd_system(flag, 1);
}

__global__ void use_heap(int count, int** last) {
  for (int i = 0; i < count; ++i) {
    *last = static_cast<int*>(malloc(1500));
    **last = i;
    free(*last);
  }
}

void hand_over() {
  produce<<<1, 1, 0, stream>>>(words + 1, words + 2);
  consume<<<1, 1, 0, other>>>(words + 1, words + 2);
  cudaStreamSynchronize(other);
}

void share_a_lock() {
  for (cudaStream_t each : {stream, other}) take_lock<<<1, 1, 0, each>>>(words + 1, words + 2);
}

void await_a_flag() {
  static int* const flag = managed<int>(1);
  static int launches = 0;
  announce<<<1, 1, 0, stream>>>(flag);
  ++launches;
  while (__atomic_load_n(flag, __ATOMIC_RELAXED) != launches) {
  }
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

void replay() {
  static const cudaGraphExec_t executable = [] {
    cudaGraph_t graph = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    bump<<<1, 1, 0, stream>>>(words + 1);
    bump<<<1, 1, 0, stream>>>(words + 1);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphExec_t result = nullptr;
    cudaGraphInstantiate(&result, graph, 0);
    return result;
  }();
  cudaGraphLaunch(executable, stream);
}

void take_turns_with_the_host() {
  static int* const word = managed<int>(1);
  bump<<<1, 1, 0, stream>>>(word);
  cudaStreamSynchronize(stream);
  *word = 0;
}

void use_temporary(std::size_t bytes) {
  char* temporary = nullptr;
  cudaMallocAsync(&temporary, bytes, stream);
  cudaMemsetAsync(temporary, 1, bytes, stream);
  cudaFreeAsync(temporary, stream);
}

void print_peak() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_maxrss);
}

int main(int, char** argv) {
  int** pointer = zeros<int*>(1);
  const std::map<std::string, std::function<void()>> cases = {
      {"launches", [] { bump<<<1, 1, 0, stream>>>(words + 1); }},
      {"ticks", [] { few_with_barriers<<<1 << 20, 1, 0, stream>>>(words + 1, 2); }},
      {"handovers", hand_over},
      {"lock", share_a_lock},
      {"flag", await_a_flag},
      {"graphs", replay},
      {"host", take_turns_with_the_host},
      {"small-temporaries", [] { use_temporary(512); }},
      {"temporaries", [] { use_temporary(2048); }},
      {"device-heap", [&] { use_heap<<<1, 1, 0, stream>>>(20000, pointer); }},
  };
  words = zeros<int>(4);
  int* freed = zeros<int>(512);
  cudaFree(freed);
  cudaStream_t pending = nullptr;
  for (cudaStream_t* each : {&stream, &other, &pending}) cudaStreamCreateWithFlags(each, cudaStreamNonBlocking);

  before<<<1, 1, 0, pending>>>(words);
  for (int half = 0; half < 2; ++half) {
    for (long i = atol(argv[2]) / 2; i > 0; --i) cases.at(argv[1])();
    print_peak();
  }
  after<<<1, 1, 0, stream>>>(words);
  bump<<<1, 1, 0, stream>>>(freed);
  return cudaDeviceSynchronize();
}
