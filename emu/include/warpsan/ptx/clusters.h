// cuda::ptx's functions for the cluster's barrier, and for asynchronous writes to another block's shared memory.
#pragma once

#include <warpsan/ptx/modifiers.h>

namespace warpsan {
namespace ptx {

WARPSAN_DEVICE void barrier_cluster_arrive(sem_release_t = {}) {
  asm volatile("barrier.cluster.arrive.release;" ::: "memory");
}
WARPSAN_DEVICE void barrier_cluster_arrive(sem_relaxed_t) { asm volatile("barrier.cluster.arrive.relaxed;"); }
WARPSAN_DEVICE void barrier_cluster_wait(sem_acquire_t = {}) {
  asm volatile("barrier.cluster.wait.acquire;" ::: "memory");
}

WARPSAN_DEVICE uint32_t getctarank(space_cluster_t, const void* address) {
  uint32_t rank;
  asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(rank) : "r"(shared_address(address)));
  return rank;
}

// The values are operands 2 and up.
#define WARPSAN_WRITE_ASYNC(instruction, type, values, ...)                                       \
  asm volatile(instruction ".shared::cluster.mbarrier::complete_tx::bytes." type " [%0], " values \
                           ", [%1];" ::"r"(shared_address(destination)),                          \
               "r"(shared_address(barrier)), __VA_ARGS__                                          \
               : "memory")

#define WARPSAN_STORES(bits, constraint)                                                                   \
  template <class T>                                                                                       \
  WARPSAN_DEVICE If##bits##Bits<T> st_async(T* destination, const T& value, uint64_t* barrier) {           \
    WARPSAN_WRITE_ASYNC("st.async.weak", "b" #bits, "%2", constraint(device::to_bits(value)));             \
  }                                                                                                        \
  template <class T>                                                                                       \
  WARPSAN_DEVICE If##bits##Bits<T> st_async(T* destination, const T(&values)[2], uint64_t* barrier) {      \
    WARPSAN_WRITE_ASYNC("st.async.weak", "v2.b" #bits, "{%2, %3}", constraint(device::to_bits(values[0])), \
                        constraint(device::to_bits(values[1])));                                           \
  }
WARPSAN_STORES(32, "r")
WARPSAN_STORES(64, "l")
#undef WARPSAN_STORES

template <class T>
WARPSAN_DEVICE If32Bits<T> st_async(T* destination, const T (&values)[4], uint64_t* barrier) {
  WARPSAN_WRITE_ASYNC("st.async.weak", "v4.b32", "{%2, %3, %4, %5}", "r"(device::to_bits(values[0])),
                      "r"(device::to_bits(values[1])), "r"(device::to_bits(values[2])),
                      "r"(device::to_bits(values[3])));
}

#define WARPSAN_REDUCE(name, T, type, constraint)                                              \
  WARPSAN_DEVICE void red_async(op_##name##_t, T* destination, T value, void* barrier) {       \
    WARPSAN_WRITE_ASYNC("red.async.relaxed.cluster", #name "." type, "%2", constraint(value)); \
  }
WARPSAN_REDUCE(add, uint32_t, "u32", "r")
WARPSAN_REDUCE(min, uint32_t, "u32", "r")
WARPSAN_REDUCE(max, uint32_t, "u32", "r")
WARPSAN_REDUCE(inc, uint32_t, "u32", "r")
WARPSAN_REDUCE(dec, uint32_t, "u32", "r")
WARPSAN_REDUCE(add, int32_t, "s32", "r")
WARPSAN_REDUCE(min, int32_t, "s32", "r")
WARPSAN_REDUCE(max, int32_t, "s32", "r")
WARPSAN_REDUCE(add, uint64_t, "u64", "l")
WARPSAN_REDUCE(add, int64_t, "u64", "l")
#undef WARPSAN_REDUCE

#define WARPSAN_REDUCE_BITS(name, text)                                                                    \
  template <class T>                                                                                       \
  WARPSAN_DEVICE If32Bits<T> red_async(op_##name##_t, T* destination, const T& value, uint64_t* barrier) { \
    WARPSAN_WRITE_ASYNC("red.async.relaxed.cluster", text ".b32", "%2", "r"(device::to_bits(value)));      \
  }
WARPSAN_REDUCE_BITS(and_op, "and")
WARPSAN_REDUCE_BITS(or_op, "or")
WARPSAN_REDUCE_BITS(xor_op, "xor")
#undef WARPSAN_REDUCE_BITS
#undef WARPSAN_WRITE_ASYNC

}  // namespace ptx
}  // namespace warpsan
