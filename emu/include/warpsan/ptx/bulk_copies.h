// cuda::ptx's bulk copies and reductions of contiguous bytes. The tags name the destination's space, then the source's.
#pragma once

#include <warpsan/ptx/modifiers.h>

struct __half;
struct __nv_bfloat16;

namespace warpsan {
namespace ptx {

#define WARPSAN_BULK_LOAD(space, space_text)                                                                      \
  WARPSAN_DEVICE void cp_async_bulk(space_##space##_t, space_global_t, void* destination, const void* source,     \
                                    uint32_t bytes, uint64_t* barrier) {                                          \
    asm volatile("cp.async.bulk." space_text                                                                      \
                 ".global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared_address(destination)), \
                 "l"(source), "r"(bytes), "r"(shared_address(barrier))                                            \
                 : "memory");                                                                                     \
  }
WARPSAN_BULK_LOAD(cluster, "shared::cluster")
WARPSAN_BULK_LOAD(shared, "shared::cta")
#undef WARPSAN_BULK_LOAD

WARPSAN_DEVICE void cp_async_bulk(space_cluster_t, space_global_t, void* destination, const void* source,
                                  uint32_t bytes, uint64_t* barrier, uint16_t blocks) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, [%3], "
      "%4;" ::"r"(shared_address(destination)),
      "l"(source), "r"(bytes), "r"(shared_address(barrier)), "h"(blocks)
      : "memory");
}

// A copy from shared memory and a reduction differ only in the instruction's name and last modifiers.
#define WARPSAN_TO_CLUSTER(instruction, modifiers)                                               \
  asm volatile(instruction ".shared::cluster.shared::cta.mbarrier::complete_tx::bytes" modifiers \
                           " [%0], [%1], %2, [%3];" ::"r"(shared_address(destination)),          \
               "r"(shared_address(source)), "r"(bytes), "r"(shared_address(barrier))             \
               : "memory")
#define WARPSAN_TO_GLOBAL(instruction, modifiers)                                                            \
  asm volatile(instruction ".global.shared::cta.bulk_group" modifiers " [%0], [%1], %2;" ::"l"(destination), \
               "r"(shared_address(source)), "r"(bytes)                                                       \
               : "memory")

WARPSAN_DEVICE void cp_async_bulk(space_cluster_t, space_shared_t, void* destination, const void* source,
                                  uint32_t bytes, uint64_t* barrier) {
  WARPSAN_TO_CLUSTER("cp.async.bulk", "");
}
WARPSAN_DEVICE void cp_async_bulk(space_global_t, space_shared_t, void* destination, const void* source,
                                  uint32_t bytes) {
  WARPSAN_TO_GLOBAL("cp.async.bulk", "");
}

#define WARPSAN_INTO_CLUSTER(Result, name, T, modifiers)                                                     \
  WARPSAN_DEVICE Result cp_reduce_async_bulk(space_cluster_t, space_shared_t, op_##name##_t, T* destination, \
                                             const T* source, uint32_t bytes, uint64_t* barrier) {           \
    WARPSAN_TO_CLUSTER("cp.reduce.async.bulk", modifiers);                                                   \
  }
#define WARPSAN_INTO_GLOBAL(Result, name, T, modifiers)                                                     \
  WARPSAN_DEVICE Result cp_reduce_async_bulk(space_global_t, space_shared_t, op_##name##_t, T* destination, \
                                             const T* source, uint32_t bytes) {                             \
    WARPSAN_TO_GLOBAL("cp.reduce.async.bulk", modifiers);                                                   \
  }
#define WARPSAN_INTO_EITHER(name, T, modifiers)  \
  WARPSAN_INTO_CLUSTER(void, name, T, modifiers) \
  WARPSAN_INTO_GLOBAL(void, name, T, modifiers)
#define WARPSAN_EXTREMES(T, type)                 \
  WARPSAN_INTO_GLOBAL(void, min, T, ".min." type) \
  WARPSAN_INTO_GLOBAL(void, max, T, ".max." type)
#define WARPSAN_BITWISE(name, text)                       \
  template <class T>                                      \
  WARPSAN_INTO_CLUSTER(If32Bits<T>, name, T, text ".b32") \
  template <class T>                                      \
  WARPSAN_INTO_GLOBAL(If32Bits<T>, name, T, text ".b32")  \
  template <class T>                                      \
  WARPSAN_INTO_GLOBAL(If64Bits<T>, name, T, text ".b64")

WARPSAN_INTO_EITHER(add, uint32_t, ".add.u32")
WARPSAN_INTO_EITHER(min, uint32_t, ".min.u32")
WARPSAN_INTO_EITHER(max, uint32_t, ".max.u32")
WARPSAN_INTO_EITHER(inc, uint32_t, ".inc.u32")
WARPSAN_INTO_EITHER(dec, uint32_t, ".dec.u32")
WARPSAN_INTO_EITHER(add, int32_t, ".add.s32")
WARPSAN_INTO_EITHER(min, int32_t, ".min.s32")
WARPSAN_INTO_EITHER(max, int32_t, ".max.s32")
WARPSAN_INTO_EITHER(add, uint64_t, ".add.u64")
WARPSAN_INTO_EITHER(add, int64_t, ".add.u64")
WARPSAN_INTO_GLOBAL(void, add, float, ".add.f32")
WARPSAN_INTO_GLOBAL(void, add, double, ".add.f64")
WARPSAN_INTO_GLOBAL(void, add, __half, ".add.noftz.f16")
WARPSAN_INTO_GLOBAL(void, add, __nv_bfloat16, ".add.noftz.bf16")
WARPSAN_EXTREMES(uint64_t, "u64")
WARPSAN_EXTREMES(int64_t, "s64")
WARPSAN_EXTREMES(__half, "f16")
WARPSAN_EXTREMES(__nv_bfloat16, "bf16")
WARPSAN_BITWISE(and_op, ".and")
WARPSAN_BITWISE(or_op, ".or")
WARPSAN_BITWISE(xor_op, ".xor")
#undef WARPSAN_BITWISE
#undef WARPSAN_EXTREMES
#undef WARPSAN_INTO_EITHER
#undef WARPSAN_INTO_GLOBAL
#undef WARPSAN_INTO_CLUSTER
#undef WARPSAN_TO_GLOBAL
#undef WARPSAN_TO_CLUSTER

WARPSAN_DEVICE void cp_async_bulk_commit_group() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }
template <int pending>
WARPSAN_DEVICE void cp_async_bulk_wait_group(n32_t<pending>) {
  asm volatile("cp.async.bulk.wait_group %0;" ::"n"(pending) : "memory");
}
template <int pending>
WARPSAN_DEVICE void cp_async_bulk_wait_group_read(n32_t<pending>) {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory");
}

}  // namespace ptx
}  // namespace warpsan
