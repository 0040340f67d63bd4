// Knows nothing of CUDA. Its threads are in order, and _Exit runs no handler: the runtime sees both only by wrapping.
#include <cstdio>
#include <cstdlib>
#include <thread>

extern "C" void store(int blocks);

int main(int count, char** words) {
  store(1);
  std::thread(store, 1).join();
  store(count > 1 ? std::atoi(words[1]) : 1);
  if (const char* preload = std::getenv("LD_PRELOAD")) std::puts(preload);
  std::fflush(stdout);
  std::_Exit(0);
}
