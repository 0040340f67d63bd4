// Waiting for another thread, on either side.
#pragma once

#include <sched.h>
#include <time.h>
#include <warpsan/device/common.h>

namespace warpsan {
namespace concurrency {

WARPSAN_HOST_DEVICE void let_others_run() {
#ifdef __CUDA_ARCH__
  __warpsan_sleep(0);
#else
  sched_yield();
#endif
}

// Since the system clock's epoch on the host. A device's timer has an epoch of its own.
WARPSAN_HOST_DEVICE long long nanoseconds_now() {
#ifdef __CUDA_ARCH__
  return static_cast<long long>(__warpsan_register(Register::nanoseconds));
#else
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
#endif
}

// `Duration` is a std::chrono or cuda::std::chrono duration.
template <class Duration, class Condition>
WARPSAN_HOST_DEVICE bool poll_for(const Duration& limit, Condition holds) {
  const double nanoseconds = 1e9 * limit.count() * Duration::period::num / Duration::period::den;
  const long long start = nanoseconds_now();
  while (!holds()) {
    if (nanoseconds_now() - start >= nanoseconds) return false;
    let_others_run();
  }
  return true;
}

}  // namespace concurrency
}  // namespace warpsan
