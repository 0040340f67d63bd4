// cuda::ptx's functions for mbarriers.
#pragma once

#include <warpsan/ptx/modifiers.h>

namespace warpsan {
namespace ptx {

WARPSAN_DEVICE void mbarrier_init(uint64_t* barrier, uint32_t count) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(count) : "memory");
}
WARPSAN_DEVICE void mbarrier_inval(uint64_t* barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(shared_address(barrier)) : "memory");
}

// An arrival at the block's own barrier returns its state, and one at another block's nothing.
#define WARPSAN_ARRIVE_HERE(modifiers, amount)                               \
  uint64_t state;                                                            \
  asm volatile("mbarrier.arrive." modifiers ".shared::cta.b64 %0, [%1], %2;" \
               : "=l"(state)                                                 \
               : "r"(shared_address(barrier)), "r"(amount)                   \
               : "memory");                                                  \
  return state
#define WARPSAN_LOCAL_ARRIVALS(sem, scope)                                                                     \
  WARPSAN_DEVICE uint64_t mbarrier_arrive(sem_##sem##_t, scope_##scope##_t, space_shared_t, uint64_t* barrier, \
                                          uint32_t count = 1) {                                                \
    WARPSAN_ARRIVE_HERE(#sem "." #scope, count);                                                               \
  }                                                                                                            \
  WARPSAN_DEVICE uint64_t mbarrier_arrive_expect_tx(sem_##sem##_t, scope_##scope##_t, space_shared_t,          \
                                                    uint64_t* barrier, uint32_t bytes) {                       \
    WARPSAN_ARRIVE_HERE("expect_tx." #sem "." #scope, bytes);                                                  \
  }
#define WARPSAN_REMOTE_ARRIVAL(name, modifier, sem, ...)                                                      \
  WARPSAN_DEVICE void name(sem_##sem##_t, scope_cluster_t, space_cluster_t, uint64_t* barrier, __VA_ARGS__) { \
    asm volatile("mbarrier.arrive." modifier #sem                                                             \
                 ".cluster.shared::cluster.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),                  \
                 "r"(count)                                                                                   \
                 : "memory");                                                                                 \
  }
#define WARPSAN_ARRIVALS(sem)                                          \
  WARPSAN_LOCAL_ARRIVALS(sem, cta)                                     \
  WARPSAN_LOCAL_ARRIVALS(sem, cluster)                                 \
  WARPSAN_REMOTE_ARRIVAL(mbarrier_arrive, "", sem, uint32_t count = 1) \
  WARPSAN_REMOTE_ARRIVAL(mbarrier_arrive_expect_tx, "expect_tx.", sem, uint32_t count)
WARPSAN_ARRIVALS(release)
WARPSAN_ARRIVALS(relaxed)
WARPSAN_DEVICE uint64_t mbarrier_arrive(uint64_t* barrier, uint32_t count = 1) {
  WARPSAN_ARRIVE_HERE("release.cta", count);
}
WARPSAN_DEVICE uint64_t mbarrier_arrive_no_complete(uint64_t* barrier, uint32_t count) {
  WARPSAN_ARRIVE_HERE("noComplete", count);
}
#undef WARPSAN_ARRIVALS
#undef WARPSAN_REMOTE_ARRIVAL
#undef WARPSAN_LOCAL_ARRIVALS
#undef WARPSAN_ARRIVE_HERE

#define WARPSAN_EXPECT(scope, space, space_text)                                                                      \
  WARPSAN_DEVICE void mbarrier_expect_tx(sem_relaxed_t, scope_##scope##_t, space_##space##_t, uint64_t* barrier,      \
                                         uint32_t bytes) {                                                            \
    asm volatile("mbarrier.expect_tx.relaxed." #scope "." space_text ".b64 [%0], %1;" ::"r"(shared_address(barrier)), \
                 "r"(bytes)                                                                                           \
                 : "memory");                                                                                         \
  }
WARPSAN_EXPECT(cta, shared, "shared::cta")
WARPSAN_EXPECT(cta, cluster, "shared::cluster")
WARPSAN_EXPECT(cluster, shared, "shared::cta")
WARPSAN_EXPECT(cluster, cluster, "shared::cluster")
#undef WARPSAN_EXPECT

// A wait names its phase by a state or by a parity. PTX lets a try_wait return before its time limit, so none has one.
#define WARPSAN_WAIT(name, instruction, Phase, constraint, sem, scope, ...)                                   \
  WARPSAN_DEVICE bool name(sem_##sem##_t, scope_##scope##_t, uint64_t* barrier, Phase phase, ##__VA_ARGS__) { \
    uint32_t passed;                                                                                          \
    asm volatile("{ .reg .pred p; mbarrier." instruction "." #sem "." #scope                                  \
                 ".shared::cta.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"                                      \
                 : "=r"(passed)                                                                               \
                 : "r"(shared_address(barrier)), constraint(phase)                                            \
                 : "memory");                                                                                 \
    return passed != 0;                                                                                       \
  }
#define WARPSAN_WAITS(name, instruction, Phase, constraint, ...)                      \
  WARPSAN_WAIT(name, instruction, Phase, constraint, acquire, cta, ##__VA_ARGS__)     \
  WARPSAN_WAIT(name, instruction, Phase, constraint, acquire, cluster, ##__VA_ARGS__) \
  WARPSAN_WAIT(name, instruction, Phase, constraint, relaxed, cta, ##__VA_ARGS__)     \
  WARPSAN_WAIT(name, instruction, Phase, constraint, relaxed, cluster, ##__VA_ARGS__) \
  WARPSAN_DEVICE bool name(uint64_t* barrier, Phase phase, ##__VA_ARGS__) {           \
    return name(sem_acquire, scope_cta, barrier, phase);                              \
  }
WARPSAN_WAITS(mbarrier_test_wait, "test_wait", uint64_t, "l")
WARPSAN_WAITS(mbarrier_test_wait_parity, "test_wait.parity", uint32_t, "r")
WARPSAN_WAITS(mbarrier_try_wait, "try_wait", uint64_t, "l", uint32_t /*nanoseconds*/ = 0)
WARPSAN_WAITS(mbarrier_try_wait_parity, "try_wait.parity", uint32_t, "r", uint32_t /*nanoseconds*/ = 0)
#undef WARPSAN_WAITS
#undef WARPSAN_WAIT

// These arrive once the thread's cp.async copies have ended.
WARPSAN_DEVICE void cp_async_mbarrier_arrive(uint64_t* barrier) {
  asm volatile("cp.async.mbarrier.arrive.shared.b64 [%0];" ::"r"(shared_address(barrier)) : "memory");
}
WARPSAN_DEVICE void cp_async_mbarrier_arrive_noinc(uint64_t* barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(shared_address(barrier)) : "memory");
}

}  // namespace ptx
}  // namespace warpsan
