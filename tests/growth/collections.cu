// In each case a fault spans many operations, and so many collections. The second argument, "fixed", repairs it.
// See Collections in growth_test.py.
#include <sys/resource.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <thread>

#include "../checks/support.cuh"

bool fixed = false;
cudaStream_t first, second, bystander;

__global__ void bump(int* words) {
  __syncthreads();
  if (threadIdx.x == 0) words[blockIdx.x] += 1;
}

// Leaves ticks that soon go out of use, so that all later ones move when they are renumbered.
void churn(int launches = 7) {
  static int* const words = zeros<int>(50);
  for (int i = 0; i < launches; ++i) bump<<<50, 2, 0, bystander>>>(words);
}

// What orders the second stream after the first, in the repaired program.
void churn_and_maybe_wait() {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  churn();
  if (fixed) cudaStreamWaitEvent(second, event);
  churn();
}

// Only a few ticks stay in use, far apart and in the middle of their blocks' shares.
template <class T>
__global__ void write_after_barriers(T* data, int barriers) {
  for (int i = 0; i < barriers; ++i) __syncthreads();
  if (blockIdx.x % 100 == 37 && threadIdx.x == 3) data[blockIdx.x / 100] = 1;
}

template <class T>
__global__ void read_one(const T* data) {
  if (*data > 100) __trap();
}

template <class T>
void late_read(int barriers) {
  T* data = zeros<T>(4);
  write_after_barriers<<<300, 8, 0, first>>>(data, barriers);
  churn_and_maybe_wait();
  read_one<<<1, 1, 0, second>>>(data + 2);
}

__global__ void write_one(int* data) { *data = 1; }

// The write follows all the readers but the oldest.
void readers(int later_readers) {
  int* data = zeros<int>(1);
  read_one<<<1, 1, 0, first>>>(data);
  for (int i = 0; i < later_readers; ++i) {
    cudaStream_t stream = nullptr;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    churn();
    read_one<<<1, 1, 0, stream>>>(data);
    cudaStreamSynchronize(stream);
  }
  churn_and_maybe_wait();
  write_one<<<1, 1, 0, second>>>(data);
}

__global__ void produce(int* data, int* flag, bool all_before_the_fence) {
  if (blockIdx.x != 200) return;
  data[0] = 1;
  if (all_before_the_fence) data[1] = 1;
  __threadfence();
  atomicExch(flag, 1);
  if (!all_before_the_fence) data[1] = 1;
}

__global__ void consume(const int* data, int* flag) {
  if (atomicAdd(flag, 0) == 0) __trap();
  __threadfence();
  if (data[0] != 1) __trap();
  if (data[1] != 1) __trap();
}

void release() {
  int *data = zeros<int>(2), *flag = zeros<int>(1);
  churn();
  produce<<<300, 1, 0, first>>>(data, flag, fixed);
  churn();
  consume<<<1, 1, 0, second>>>(data, flag);
}

void allocation() {
  int* data = nullptr;
  cudaMallocAsync(&data, 1 << 20, first);
  churn_and_maybe_wait();
  write_one<<<1, 1, 0, second>>>(data + 1000);
}

__global__ void sum(const int* data, int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += data[i];
  if (total != 0) __trap();
}

// The same tick comes again after a renumbering, and a block must not take its reads for those that it has cached.
void cached_reads(int fills) {
  int* data = zeros<int>(64);
  for (int i = 0; i < 6; ++i) {
    for (int fill = 0; fill < fills; ++fill) cudaMemsetAsync(data, 0, 64 * sizeof(int), first);
    sum<<<1, 32, 0, first>>>(data, 64);
  }
  cudaStreamSynchronize(first);
  for (int fill = 0; fill < fills; ++fill) cudaMemsetAsync(data, 0, 64 * sizeof(int), first);
  sum<<<1, 32, 0, fixed ? first : second>>>(data, 64);
}

// Other threads check their own accesses while the main one collects.
void host_threads() {
  int* data = managed<int>(3);
  std::atomic<int> started = 0;
  std::atomic<bool> done = false;
  const auto count_up = [&](int* word) {
    for (bool is_first = true; is_first || !done; is_first = false) {
      *static_cast<volatile int*>(word) = *word + 1;
      std::atomic_thread_fence(std::memory_order_release);
      if (is_first) ++started;
    }
  };
  std::thread one(count_up, data), other(count_up, data + 1);
  while (started != 2) std::this_thread::yield();
  write_one<<<1, 1, 0, first>>>(data + 2);
  churn(200);
  done = true;
  one.join();
  other.join();
  if (fixed) cudaStreamSynchronize(first);
  data[2] = 2;
}

// The cells of a long fill share their pages, and those of a sparse object are mostly untouched. Both must stay so.
void large_objects() {
  constexpr std::size_t kFilled = std::size_t{256} << 20, kSparse = std::size_t{8} << 30;
  int *filled = unwritten<int>(kFilled / 4), *sparse = unwritten<int>(kSparse / 4);
  churn(3);
  cudaMemsetAsync(filled, 0, kFilled, first);
  write_one<<<1, 1, 0, first>>>(filled + 5000);
  write_one<<<1, 1, 0, first>>>(sparse + kSparse / 5);
  churn(3);
  if (fixed) cudaStreamSynchronize(first);
  read_one<<<1, 1, 0, second>>>(filled + kFilled / 8);
  sum<<<1, 1, 0, second>>>(filled + 9000, 1);
  write_one<<<1, 1, 0, second>>>(sparse + kSparse / 5);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (usage.ru_maxrss * 1024 > 2 * kFilled) printf("%ld KiB is too much\n", usage.ru_maxrss);
}

int main(int argc, char** argv) {
  const std::map<std::string, std::function<void()>> cases = {
      {"words", [] { late_read<int>(5); }},
      {"bytes", [] { late_read<char>(5); }},
      {"many-barriers", [] { late_read<int>(100); }},
      {"two-readers", [] { readers(1); }},
      {"many-readers", [] { readers(9); }},
      {"release", release},
      {"allocation", allocation},
      {"cached-reads", [] { cached_reads(1); }},
      {"host-threads", host_threads},
      {"large-objects", large_objects},
  };
  fixed = argc > 2 && strcmp(argv[2], "fixed") == 0;
  for (cudaStream_t* stream : {&first, &second, &bystander}) cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking);
  churn();
  cases.at(argv[1])();
  return cudaDeviceSynchronize();
}
