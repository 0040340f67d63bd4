#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <future>
#include <mutex>
#include <numeric>
#include <thread>

#include "support.cuh"

template <int kCase>
__global__ void store(int* data) {
  data[threadIdx.x] = 1;  // fault: race
}

__global__ void add(int* data) { data[threadIdx.x] += 1; }

__global__ void wait_for_host(volatile int* flag, const int* payload, int* out) {
  while (*flag == 0) {
  }
  __threadfence_system();
  *out = *payload;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

void library_reads(bool fixed) {
  int* data = managed<int>(32);
  store<0><<<1, 32>>>(data);
  if (fixed) cudaDeviceSynchronize();
  int copy[32];
  std::copy(data, data + 32, copy);                            // fault: race
  volatile int sum = std::accumulate(data, data + 32, 0);      // fault: race
  sum = *std::max_element(data, data + 32);                    // fault: race
  sum = strlen(reinterpret_cast<char*>(data));                 // fault: race
  cudaDeviceSynchronize();
}

void pinned_reuse(bool fixed) {
  int* pinned = nullptr;
  cudaMallocHost(&pinned, 128);
  std::fill_n(pinned, 32, 0);
  const cudaStream_t stream = new_stream();
  cudaMemcpyAsync(zeros<int>(32), pinned, 128, cudaMemcpyHostToDevice, stream);  // fault: race
  if (fixed) cudaStreamSynchronize(stream);
  pinned[31] = 1;  // fault: race
}

void event_too_early(bool fixed) {
  int* data = zeros<int>(32);
  const cudaStream_t first = new_stream(), second = new_stream();
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  cudaEventRecord(event, first);
  store<1><<<1, 32, 0, first>>>(data);
  if (fixed) cudaEventRecord(event, first);
  cudaStreamWaitEvent(second, event);
  cudaMemsetAsync(data, 0, 4, second);  // fault: race
}

void join_is_no_wait(bool fixed) {
  int* data = managed<int>(32);
  const cudaStream_t stream = new_stream();
  std::thread([&] {
    store<2><<<1, 32, 0, stream>>>(data);
    if (fixed) cudaStreamSynchronize(stream);
  }).join();
  data[3] = 2;  // fault: race
}

void relaxed_flag(bool fixed) {
  int* data = managed<int>(32);
  const cudaStream_t stream = new_stream();
  std::atomic<bool> done{false};
  std::thread worker([&] {
    store<3><<<1, 32, 0, stream>>>(data);
    cudaStreamSynchronize(stream);
    done.store(true, fixed ? std::memory_order_release : std::memory_order_relaxed);
  });
  while (!done.load(std::memory_order_acquire)) std::this_thread::yield();
  data[4] = 2;  // fault: race
  worker.join();
}

void failed_exchange(bool fixed) {
  int* data = managed<int>(32);
  const cudaStream_t stream = new_stream();
  std::atomic<int> state{0};
  std::thread worker([&] {
    store<7><<<1, 32, 0, stream>>>(data);
    cudaStreamSynchronize(stream);
    state.store(1, std::memory_order_release);
  });
  while (state.load(std::memory_order_relaxed) == 0) std::this_thread::yield();
  int expected = fixed ? 1 : 0;
  state.compare_exchange_strong(expected, 2, std::memory_order_acquire, std::memory_order_relaxed);
  data[5] = 2;  // fault: race
  worker.join();
}

void overlapping_copy(bool fixed) {
  int* data = zeros<int>(8);
  cudaMemcpy(data + (fixed ? 4 : 3), data, 16, cudaMemcpyDeviceToDevice);  // fault: race
}

// The rest is always legal.
void handed_between_threads() {
  int* data = managed<int>(32);
  const auto work = [&] {
    const cudaStream_t stream = new_stream();
    add<<<1, 32, 0, stream>>>(data);
    cudaStreamSynchronize(stream);
  };
  std::async(std::launch::async, work).get();
  ++data[0];

  std::promise<void> promise;
  std::thread promising([&] {
    work();
    promise.set_value();
  });
  promise.get_future().wait();
  ++data[0];

  std::mutex mutex;
  std::condition_variable changed;
  bool done = false;
  std::thread notifying([&] {
    work();
    const std::lock_guard<std::mutex> guard(mutex);
    done = true;
    changed.notify_one();
  });
  std::unique_lock<std::mutex> lock(mutex);
  changed.wait(lock, [&] { return done; });
  ++data[0];
  lock.unlock();
  promising.join();
  notifying.join();
}

void polled_and_called_back() {
  int* data = managed<int>(32);
  const cudaStream_t stream = new_stream();
  add<<<1, 32, 0, stream>>>(data);
  cudaLaunchHostFunc(stream, [](void* pointer) { ++*static_cast<int*>(pointer); }, data);
  add<<<1, 32, 0, stream>>>(data);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
  ++data[0];
}

void long_wait_that_ends() {
  int* words = managed<int>(3);
  wait_for_host<<<1, 1>>>(words, words + 1, words + 2);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  words[1] = 7;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  *static_cast<volatile int*>(words) = 1;
  cudaDeviceSynchronize();
}

int main(int argc, char**) {
  for (const auto faulty : {library_reads, pinned_reuse, event_too_early, join_is_no_wait, relaxed_flag, failed_exchange,
                            overlapping_copy}) {
    faulty(argc > 1);
  }
  handed_between_threads();
  polled_and_called_back();
  long_wait_that_ends();
}
