// The hooks (hooks.h) for clusters, mbarriers, and the asynchronous operations that came with them.
#pragma once

#include <warpsan/tile_types.h>

#include <cstdint>

#include "emu/core/events/lane_group.h"

namespace warpsan::emu {

class Cluster;
struct BulkCopy;
struct SyncStep;
struct WarpProduct;

}  // namespace warpsan::emu

namespace warpsan::emu::hooks {

// Clusters.

// All its blocks have exited, and the last has yet to be ended.
void on_cluster_end(Cluster& cluster);
// Lanes arrive; the phase ends; lanes have waited for it.
void on_cluster_barrier_reached(LaneGroup lanes, Order order);
void on_cluster_barrier(Cluster& cluster);
void on_cluster_barrier_passed(LaneGroup lanes, const Site& site);
void on_init_fence(LaneGroup lanes);

// mbarriers. `parity` is that of the phase that is open.

// The lanes are about to take a step at the barrier. Returns false unless it is valid, and in shared memory.
bool on_mbarrier_access(LaneGroup lanes, const SyncStep& step);
void on_mbarrier_arrival(LaneGroup lanes, const SyncStep& step, unsigned parity);
void on_mbarrier_passed(LaneGroup lanes, const SyncStep& step, unsigned parity);

// Any wait of a SyncStep has failed.
void on_failed_wait(LaneGroup lanes, const SyncStep& step);
// Lanes have arrived at the cluster's barrier again before they waited there.
void on_second_arrival(LaneGroup lanes, const Site& site);

// Bulk copies and matrix products.

void on_proxy_fence(LaneGroup lanes, const Site& site);
// The copy is about to start. It makes the barrier of a target null if that is invalid, and returns whether the bytes
// are to move. It takes care of which of them are defined.
bool on_bulk_copy(Lane& lane, BulkCopy& copy);
// The lane is about to read or write a whole tensor map, as the site says. Returns false if it must not.
bool on_tensor_map_access(Lane& lane, const Site& site, const void* map);
void on_bulk_commit(Lane& lane);
void on_bulk_wait(Lane& lane, const SyncStep& step);

// All four warps of the lane's warpgroup have reached a product. Then for each warp's quarter: returns whether its
// operands may be read, and gives the accumulators their origins. Later, the lanes go on.
void on_product_start(Lane& lane, const Site& site);
bool on_matrix_product(LaneGroup warp, const WarpProduct& product);
void on_product_started(LaneGroup lanes);
// These three come once for each warp.
void on_product_fence(LaneGroup warp);
void on_product_commit(LaneGroup warp);
void on_product_wait(LaneGroup warp, unsigned pending_groups);
// Either of the steps for accumulators.
void on_accumulators(LaneGroup lanes, const SyncStep& step);

}  // namespace warpsan::emu::hooks
