// The C-style interface to an arrive-and-wait barrier in shared memory.
#pragma once

#ifdef __CUDA__
#include <cuda/barrier>

using __mbarrier_t = cuda::barrier<cuda::thread_scope_block>;
using __mbarrier_token_t = __mbarrier_t::arrival_token;

WARPSAN_DEVICE unsigned __mbarrier_maximum_count() { return __mbarrier_t::max(); }
WARPSAN_DEVICE void __mbarrier_init(__mbarrier_t* barrier, unsigned threads) { init(barrier, threads); }
WARPSAN_DEVICE void __mbarrier_inval(__mbarrier_t* barrier) { init(barrier, 0); }
WARPSAN_DEVICE __mbarrier_token_t __mbarrier_arrive(__mbarrier_t* barrier) { return barrier->arrive(); }
WARPSAN_DEVICE __mbarrier_token_t __mbarrier_arrive_and_drop(__mbarrier_t* barrier) { return barrier->__leave(); }
WARPSAN_DEVICE bool __mbarrier_test_wait(__mbarrier_t* barrier, __mbarrier_token_t token) {
  return barrier->__has_passed_phase(token);
}
WARPSAN_DEVICE bool __mbarrier_test_wait_parity(__mbarrier_t* barrier, bool parity) {
  return barrier->__has_passed(parity);
}
// These may give up before the time is over.
WARPSAN_DEVICE bool __mbarrier_try_wait(__mbarrier_t* barrier, __mbarrier_token_t token, unsigned /*nanoseconds*/) {
  return __mbarrier_test_wait(barrier, token);
}
WARPSAN_DEVICE bool __mbarrier_try_wait_parity(__mbarrier_t* barrier, bool parity, unsigned /*nanoseconds*/) {
  return __mbarrier_test_wait_parity(barrier, parity);
}
// Makes the barrier's current phase wait for the thread's asynchronous copies.
WARPSAN_DEVICE void __pipeline_arrive_on(__mbarrier_t* barrier) { barrier->__add_copies(); }
#endif
