// Hopper's instructions, one to a macro, so that each is reported at the line of its scene.
#pragma once

#include <cstdint>

#include "support.cuh"

using Mbarrier = std::uint64_t;

// A shared::cluster address, in the block of this rank.
__device__ inline unsigned in_block(const void* shared, unsigned rank) {
  unsigned address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(address)
      : "r"(unsigned(__cvta_generic_to_shared(shared))), "r"(rank));
  return address;
}
__device__ inline unsigned own(const void* shared) { return __cvta_generic_to_shared(shared); }

#define PTX(text) asm volatile(text ";" ::: "memory")
#define INIT(barrier, count) \
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(own(barrier)), "r"(count) : "memory")
#define ARRIVE(modifiers, address) \
  asm volatile("mbarrier.arrive" modifiers ".shared::cluster.b64 _, [%0];" ::"r"(address) : "memory")
#define ARRIVE_EXPECTING(barrier, bytes) \
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(own(barrier)), "r"(int(bytes)) : "memory")
#define WAIT(modifiers, barrier, parity)                                        \
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity" modifiers      \
               ".shared.b64 p, [%0], %1; @!p bra again; }" ::"r"(own(barrier)), \
               "r"(parity)                                                      \
               : "memory")
#define BULK_LOAD(shared, global, bytes, barrier)                                                              \
  asm volatile(                                                                                                \
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(shared), \
      "l"(global), "r"(unsigned(bytes)), "r"(barrier)                                                          \
      : "memory")
#define BULK_STORE(global, shared, bytes)                                                                     \
  asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;" ::"l"(global), "r"(own(shared)), \
               "r"(unsigned(bytes))                                                                           \
               : "memory")
#define CLUSTER_SYNC() PTX("barrier.cluster.arrive; barrier.cluster.wait")
