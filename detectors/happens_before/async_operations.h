// When a block's bulk copies, asynchronous stores and matrix products have ended.
//
// Such an operation comes after all that happens before the thread which starts it, but is no part of that thread. It
// has a tick of its own, in a queue (timeline.h), and nothing comes after it until a wait has put that queue's entry
// into a clock. From there the entry travels as any other does. The wait orders the operation alone: not what its
// thread did before it.
//
// A product belongs to a whole warpgroup, and starts when all four warps have reached it. A wait by any of them covers
// all four quarters. By then each warp has also performed the reads that it made before, such as those of A.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "detectors/happens_before/split_barriers.h"
#include "emu/core/events/lane_group.h"

namespace warpsan::detect {

struct AsyncEpoch {
  Epoch epoch;             // with no site
  EpochRange queue_ticks;  // those around it
};

class AsyncOperations {
 public:
  // The phase of an mbarrier that a copy signals.
  struct Signal {
    const void* barrier;
    SplitBarriers::Phase phase;
  };

  // The barrier is one of `owner`, and valid. `parity` is that of its open phase.
  AsyncEpoch start_signalling(const emu::Lane& lane, emu::Block& owner, const void* barrier, unsigned parity);

  // What a copy from shared memory does, as far as needed to tell two apart.
  struct Store {
    const emu::Site* site;
    const void *source, *destination;
    std::size_t bytes;
    bool operator==(const Store&) const = default;
  };
  struct StoreEpochs {
    AsyncEpoch read, write;
  };
  // Adds a copy to the lane's open bulk group. Returns none if another lane of its warp has just started the very same,
  // unless it `reduces`. CUTLASS has a whole warp start each of its stores, and all those count as one.
  std::optional<StoreEpochs> start_store(const emu::Lane& lane, const Store& store, bool reduces);
  void commit_bulk_group(const emu::Lane& lane);
  void wait_for_bulk_groups(const emu::Lane& lane, unsigned pending, bool reads_only);

  // For the lane's warpgroup.
  void start_product(const emu::Lane& lane);
  [[nodiscard]] AsyncEpoch last_product(const emu::Lane& lane) { return warpgroup_of(lane).last.operation; }
  void commit_product_group(emu::LaneGroup warp);
  void wait_for_product_groups(emu::LaneGroup warp, unsigned pending);
  // Whether a wait by the lane's own warp has covered the product.
  [[nodiscard]] bool has_awaited(const emu::Lane& lane, Epoch product);

  // The rest serves explanations, and takes one of this block's operations.
  enum class Stage : std::uint8_t { uncommitted, committed, source_read, awaited };
  // How far the thread that started it has got with it. For one that signals no barrier.
  [[nodiscard]] Stage stage_of(const EpochOwner& operation) const;
  [[nodiscard]] std::optional<Signal> signal_of(const EpochOwner& operation) const;

 private:
  // The ticks of a queue, or of the queues of one kind.
  class Ticks {
   public:
    AsyncEpoch take(const emu::Lane& lane, Queue queue, unsigned thread);

   private:
    EpochRange reserved_;
    Tick taken_ = 0;
  };

  struct BarrierQueue {
    Queue id;
    Ticks ticks;
    std::map<Time, SplitBarriers::Phase> phases;  // by their first operation; only the latest
  };

  // Some copies' entries.
  struct BulkMark {
    VectorClock reads, writes;
  };
  struct BulkGroups {
    BulkMark started, awaited;
    std::deque<BulkMark> committed;  // only the latest
  };
  struct RecentStore {
    Store store;
    StoreEpochs epochs;
    emu::LaneMask lanes;
  };

  struct Product {
    AsyncEpoch operation;
    VectorClock before;  // what its warps had done when it started
  };
  struct ProductGroups {
    std::deque<Product> committed;  // the last product of each; only the latest
    Epoch awaited;
  };
  struct Warpgroup {
    Product last;
    std::array<ProductGroups, emu::kWarpsPerWarpgroup> warps;
  };

  Warpgroup& warpgroup_of(const emu::Lane& lane) { return warpgroups_[lane.warp() / emu::kWarpsPerWarpgroup]; }
  ProductGroups& product_groups_of(const emu::Lane& lane) {
    return warpgroup_of(lane).warps[lane.warp() % emu::kWarpsPerWarpgroup];
  }

  std::map<const void*, BarrierQueue> barrier_queues_;
  Ticks bulk_reads_, bulk_writes_, products_;
  std::map<unsigned, BulkGroups> bulk_groups_;                 // by thread
  std::map<unsigned, std::deque<RecentStore>> recent_stores_;  // by warp, the latest first
  std::map<unsigned, Warpgroup> warpgroups_;
};

}  // namespace warpsan::detect
