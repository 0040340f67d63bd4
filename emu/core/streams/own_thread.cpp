#include "emu/core/streams/own_thread.h"

#include <pthread.h>

#include <memory>

#include "emu/core/events/hooks.h"

namespace warpsan::emu {

// The interceptors tell threads apart by who calls pthread_create, and with std::thread that would be the C++ library.
void start_own_thread(std::function<void()> body) {
  const auto run = [](void* argument) -> void* {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(argument)))();
    return nullptr;
  };
  pthread_t thread{};
  pthread_attr_t detached;
  pthread_attr_init(&detached);
  pthread_attr_setdetachstate(&detached, PTHREAD_CREATE_DETACHED);
  if (pthread_create(&thread, &detached, run, new std::function<void()>(std::move(body))) != 0) {
    hooks::on_limit("the system refuses to start another thread");
  }
  pthread_attr_destroy(&detached);
}

}  // namespace warpsan::emu
