// A mutex that a thread which locks it again and again cannot keep from the others.
#pragma once

#include <mutex>

namespace warpsan::emu {

class FairMutex {
 public:
  // The next in line holds the turnstile while it waits, so the last owner cannot get ahead of it.
  void lock() {
    const std::scoped_lock in_line(turnstile_);
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex turnstile_, mutex_;
};

}  // namespace warpsan::emu
