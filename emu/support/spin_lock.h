// A lock for short sections. Unlike a pthread mutex, it is invisible to the interceptors that order host threads.
#pragma once

#include <sched.h>

#include <atomic>

namespace warpsan {

// Call in a retry loop. Gives up the core now and then, in case the holder has lost its own.
inline void relax(unsigned& attempts) {
  if (++attempts % 64 == 0) {
    sched_yield();
  } else {
    __builtin_ia32_pause();
  }
}

class SpinLock {
 public:
  void lock() {
    for (unsigned attempts = 0; held_.exchange(true, std::memory_order_acquire);) {
      while (held_.load(std::memory_order_relaxed)) relax(attempts);
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_ = false;
};

// For state that static destructors and exit handlers may still use.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace warpsan
