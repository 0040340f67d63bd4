#include "detectors/session/timer.h"

#include <pthread.h>

#include <csignal>
#include <thread>

#include "emu/core/streams/own_thread.h"

namespace warpsan::session {

void call_later(std::chrono::duration<double> delay, std::function<void()> action) {
  emu::start_own_thread([delay, action = std::move(action)] {
    // Signals are for the program's own threads.
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::this_thread::sleep_for(delay);
    action();
  });
}

}  // namespace warpsan::session
