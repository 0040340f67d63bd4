// cuda::ptx's bulk copies and reductions of a tensor map's box. The tags name the destination's space, then the
// source's.
#pragma once

#include <warpsan/ptx/modifiers.h>

namespace warpsan {
namespace ptx {

// In these macros, `box` is the text of the map and its coordinates, and the last arguments are those operands.
#define WARPSAN_BOX_LOAD(space, space_text, rank, box, ...)                                                       \
  WARPSAN_DEVICE void cp_async_bulk_tensor(space_##space##_t, space_global_t, void* destination, const void* map, \
                                           const int32_t(&at)[rank], uint64_t* barrier) {                         \
    asm volatile("cp.async.bulk.tensor." #rank "d." space_text                                                    \
                 ".global.tile.mbarrier::complete_tx::bytes [%[to]], " box ", [%[barrier]];" ::__VA_ARGS__,       \
                 [to] "r"(shared_address(destination)), [barrier] "r"(shared_address(barrier))                    \
                 : "memory");                                                                                     \
  }
#define WARPSAN_BOX_MULTICAST(rank, box, ...)                                                                        \
  WARPSAN_DEVICE void cp_async_bulk_tensor(space_cluster_t, space_global_t, void* destination, const void* map,      \
                                           const int32_t(&at)[rank], uint64_t* barrier, uint16_t blocks) {           \
    asm volatile("cp.async.bulk.tensor." #rank                                                                       \
                 "d.shared::cluster.global.tile.mbarrier::complete_tx::bytes.multicast::cluster [%[to]], " box       \
                 ", [%[barrier]], %[blocks];" ::__VA_ARGS__,                                                         \
                 [to] "r"(shared_address(destination)), [barrier] "r"(shared_address(barrier)), [blocks] "h"(blocks) \
                 : "memory");                                                                                        \
  }
#define WARPSAN_BOX_STORE(rank, box, ...)                                                                             \
  WARPSAN_DEVICE void cp_async_bulk_tensor(space_global_t, space_shared_t, const void* map, const int32_t(&at)[rank], \
                                           const void* source) {                                                      \
    asm volatile("cp.async.bulk.tensor." #rank "d.global.shared::cta.tile.bulk_group " box                            \
                 ", [%[from]];" ::__VA_ARGS__,                                                                        \
                 [from] "r"(shared_address(source))                                                                   \
                 : "memory");                                                                                         \
  }
#define WARPSAN_BOX_REDUCTION(name, text, rank, box, ...)                                                         \
  WARPSAN_DEVICE void cp_reduce_async_bulk_tensor(space_global_t, space_shared_t, op_##name##_t, const void* map, \
                                                  const int32_t(&at)[rank], const void* source) {                 \
    asm volatile("cp.reduce.async.bulk.tensor." #rank "d.global.shared::cta." text ".tile.bulk_group " box        \
                 ", [%[from]];" ::__VA_ARGS__,                                                                    \
                 [from] "r"(shared_address(source))                                                               \
                 : "memory");                                                                                     \
  }
#define WARPSAN_BOX_COPIES(...)                             \
  WARPSAN_BOX_LOAD(cluster, "shared::cluster", __VA_ARGS__) \
  WARPSAN_BOX_LOAD(shared, "shared::cta", __VA_ARGS__)      \
  WARPSAN_BOX_MULTICAST(__VA_ARGS__)                        \
  WARPSAN_BOX_STORE(__VA_ARGS__)                            \
  WARPSAN_BOX_REDUCTION(add, "add", __VA_ARGS__)            \
  WARPSAN_BOX_REDUCTION(min, "min", __VA_ARGS__)            \
  WARPSAN_BOX_REDUCTION(max, "max", __VA_ARGS__)            \
  WARPSAN_BOX_REDUCTION(inc, "inc", __VA_ARGS__)            \
  WARPSAN_BOX_REDUCTION(dec, "dec", __VA_ARGS__)            \
  WARPSAN_BOX_REDUCTION(and_op, "and", __VA_ARGS__)         \
  WARPSAN_BOX_REDUCTION(or_op, "or", __VA_ARGS__)           \
  WARPSAN_BOX_REDUCTION(xor_op, "xor", __VA_ARGS__)
WARPSAN_BOX_COPIES(1, "[%0, {%1}]", "l"(map), "r"(at[0]))
WARPSAN_BOX_COPIES(2, "[%0, {%1, %2}]", "l"(map), "r"(at[0]), "r"(at[1]))
WARPSAN_BOX_COPIES(3, "[%0, {%1, %2, %3}]", "l"(map), "r"(at[0]), "r"(at[1]), "r"(at[2]))
WARPSAN_BOX_COPIES(4, "[%0, {%1, %2, %3, %4}]", "l"(map), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]))
WARPSAN_BOX_COPIES(5, "[%0, {%1, %2, %3, %4, %5}]", "l"(map), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]),
                   "r"(at[4]))
#undef WARPSAN_BOX_COPIES
#undef WARPSAN_BOX_REDUCTION
#undef WARPSAN_BOX_STORE
#undef WARPSAN_BOX_MULTICAST
#undef WARPSAN_BOX_LOAD

}  // namespace ptx
}  // namespace warpsan
