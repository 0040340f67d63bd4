#include "detectors/session/own_thread.h"

#include <pthread.h>

#include <csignal>
#include <memory>
#include <thread>

#include "emu/core/events/hooks.h"

namespace warpsan::session {

void call_later(std::chrono::duration<double> delay, std::function<void()> action) {
  struct Timer {
    std::chrono::duration<double> delay;
    std::function<void()> action;
  };
  const auto wait_and_call = [](void* argument) -> void* {
    // Signals are for the program's own threads.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    const std::unique_ptr<Timer> timer(static_cast<Timer*>(argument));
    std::this_thread::sleep_for(timer->delay);
    timer->action();
    return nullptr;
  };
  // Not std::thread, whose call would come from the C++ library.
  pthread_t thread{};
  if (pthread_create(&thread, nullptr, wait_and_call, new Timer{delay, std::move(action)}) != 0)
    emu::hooks::on_limit("the system refuses to start another thread");
  pthread_detach(thread);
}

}  // namespace warpsan::session
