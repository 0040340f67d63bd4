// A kernel waits for a flag, while a second host thread does what the argument says.
#include <semaphore.h>
#include <unistd.h>

#include <future>
#include <mutex>
#include <string>
#include <thread>

__global__ void await(volatile int* flag) {
  while (*flag == 0) {
  }
}

int main(int, char** argv) {
  const std::string mode = argv[1];
  int *flag, ends[2];
  char byte;
  sem_t semaphore;
  std::mutex mutex;
  std::promise<void> promise;
  cudaMallocHost(&flag, sizeof(int));
  *flag = 0;
  sem_init(&semaphore, 0, 0);
  mutex.lock();
  if (pipe(ends) != 0) return 1;

  std::thread other([&] {
    if (mode == "mutex") mutex.lock();
    if (mode == "semaphore") sem_wait(&semaphore);
    if (mode == "future") promise.get_future().wait();
    if (mode == "pipe" && read(ends[0], &byte, 1) != 1) return;
    if (mode == "input" && read(STDIN_FILENO, &byte, 1) != 1) return;
    *static_cast<volatile int*>(flag) = 1;
  });
  await<<<1, 1>>>(flag);
  cudaDeviceSynchronize();
  other.join();
}
