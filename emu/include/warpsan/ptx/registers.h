// cuda::ptx's functions that tell a thread about itself: special registers, and the election of a lane.
#pragma once

#include <warpsan/device/clusters.h>
#include <warpsan/ptx/modifiers.h>

namespace warpsan {
namespace ptx {

// True for one of the lanes, all of which must call it.
WARPSAN_DEVICE bool elect_sync(uint32_t lanes) {
  uint32_t elected;
  asm volatile("{ .reg .pred p; elect.sync _|p, %1; selp.b32 %0, 1, 0, p; }" : "=r"(elected) : "r"(lanes));
  return elected != 0;
}

WARPSAN_DEVICE bool get_sreg_is_explicit_cluster() { return __clusterDimIsSpecified() != 0; }

#define WARPSAN_READ_REGISTER(name, text, bits, constraint)             \
  WARPSAN_DEVICE uint##bits##_t get_sreg_##name() {                     \
    uint##bits##_t value;                                               \
    asm volatile("mov.u" #bits " %0, %%" text ";" : constraint(value)); \
    return value;                                                       \
  }
#define WARPSAN_REGISTER(name) WARPSAN_READ_REGISTER(name, #name, 32, "=r")
#define WARPSAN_WIDE_REGISTER(name) WARPSAN_READ_REGISTER(name, #name, 64, "=l")
#define WARPSAN_VECTOR_REGISTER(name)                   \
  WARPSAN_READ_REGISTER(name##_x, #name ".x", 32, "=r") \
  WARPSAN_READ_REGISTER(name##_y, #name ".y", 32, "=r") \
  WARPSAN_READ_REGISTER(name##_z, #name ".z", 32, "=r")
WARPSAN_VECTOR_REGISTER(tid)
WARPSAN_VECTOR_REGISTER(ntid)
WARPSAN_VECTOR_REGISTER(ctaid)
WARPSAN_VECTOR_REGISTER(nctaid)
WARPSAN_VECTOR_REGISTER(clusterid)
WARPSAN_VECTOR_REGISTER(nclusterid)
WARPSAN_VECTOR_REGISTER(cluster_ctaid)
WARPSAN_VECTOR_REGISTER(cluster_nctaid)
WARPSAN_REGISTER(cluster_ctarank)
WARPSAN_REGISTER(cluster_nctarank)
WARPSAN_REGISTER(laneid)
WARPSAN_REGISTER(warpid)
WARPSAN_REGISTER(nwarpid)
WARPSAN_REGISTER(smid)
WARPSAN_REGISTER(nsmid)
WARPSAN_REGISTER(lanemask_eq)
WARPSAN_REGISTER(lanemask_le)
WARPSAN_REGISTER(lanemask_lt)
WARPSAN_REGISTER(lanemask_ge)
WARPSAN_REGISTER(lanemask_gt)
WARPSAN_REGISTER(clock)
WARPSAN_REGISTER(clock_hi)
WARPSAN_REGISTER(globaltimer_lo)
WARPSAN_REGISTER(globaltimer_hi)
WARPSAN_REGISTER(total_smem_size)
WARPSAN_REGISTER(aggr_smem_size)
WARPSAN_REGISTER(dynamic_smem_size)
WARPSAN_WIDE_REGISTER(gridid)
WARPSAN_WIDE_REGISTER(clock64)
WARPSAN_WIDE_REGISTER(globaltimer)
WARPSAN_WIDE_REGISTER(current_graph_exec)
#undef WARPSAN_VECTOR_REGISTER
#undef WARPSAN_WIDE_REGISTER
#undef WARPSAN_REGISTER
#undef WARPSAN_READ_REGISTER

}  // namespace ptx
}  // namespace warpsan
