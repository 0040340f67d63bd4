#include "detectors/happens_before/async_operations.h"

#include <fmt/core.h>

#include <algorithm>

#include "detectors/happens_before/block_state.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/sync_steps.h"

namespace warpsan::detect {
namespace {

// No wait can leave more pending, and no pipeline is this deep.
constexpr unsigned kRememberedGroups = 64;

// The entry in a clock that covers the operation, and those before it in its queue.
Time end_of(const BlockState& state, Epoch operation) { return {state.time_of(operation) + 1}; }

}  // namespace

AsyncEpoch AsyncOperations::Ticks::take(const emu::Lane& lane, Queue queue, unsigned thread) {
  constexpr unsigned kFirstShift = 6, kLastShift = 16;
  if (taken_ == reserved_.tick_count()) {
    const Activity& activity = *state_of(lane).activity;
    const unsigned shift = taken_ == 0 ? kFirstShift : std::min<unsigned>(std::countr_zero(taken_) + 2, kLastShift);
    const Segment& segment = reserve_ticks(activity, activity.kernel, lane.block->number, 1, shift, queue);
    reserved_ = {segment.first, segment.end};
    taken_ = 0;
  }
  return {Epoch(reserved_.begin().tick() + taken_++, thread, 0), reserved_};
}

AsyncEpoch AsyncOperations::start_signalling(const emu::Lane& lane, emu::Block& owner, const void* barrier,
                                             unsigned parity) {
  const auto id = static_cast<Queue>(static_cast<unsigned>(Queue::first_of_barriers) + barrier_queues_.size());
  BarrierQueue& queue = barrier_queues_.try_emplace(barrier, id).first->second;
  if (barrier_queues_.size() > clock_key::kMostBarrierQueues)
    emu::hooks::on_limit(fmt::format("a block's copies signal more than {} mbarriers", clock_key::kMostBarrierQueues));

  const BlockState& state = state_of(lane);
  const AsyncEpoch started = queue.ticks.take(lane, queue.id, lane.rank);
  const SplitBarriers::Phase phase = state_of(owner).split_barriers.add_operation(
      barrier, parity, clock_key::queue(*state.activity, lane.block->number, queue.id, 0),
      end_of(state, started.epoch));
  if (queue.phases.empty() || queue.phases.rbegin()->second != phase)
    queue.phases.emplace(Time{state.time_of(started.epoch)}, phase);
  if (queue.phases.size() > kRememberedGroups) queue.phases.erase(queue.phases.begin());
  return started;
}

std::optional<AsyncOperations::StoreEpochs> AsyncOperations::start_store(const emu::Lane& lane, const Store& store,
                                                                         bool reduces) {
  const BlockState& state = state_of(lane);
  std::deque<RecentStore>& recent = recent_stores_[lane.warp()];
  auto same = reduces ? recent.end() : std::ranges::find(recent, store, &RecentStore::store);
  // A lane that comes after the other copy's read may have given the source new contents.
  const bool is_new = same == recent.end() || has_bit(same->lanes, lane.lane_id()) ||
                      state.has_acquired(lane, EpochOwner(same->epochs.read.epoch));
  if (is_new) {
    if (recent.size() == kRememberedGroups) recent.pop_back();
    recent.push_front(
        {store,
         {bulk_reads_.take(lane, Queue::bulk_reads, lane.rank), bulk_writes_.take(lane, Queue::bulk_writes, lane.rank)},
         0});
    same = recent.begin();
  }
  same->lanes |= 1U << lane.lane_id();

  BulkMark& started = bulk_groups_[lane.rank].started;
  const auto add = [&](VectorClock& clock, Epoch operation) {
    clock.raise(clock_key::of(EpochOwner(operation)), end_of(state, operation).steps);
  };
  add(started.reads, same->epochs.read.epoch);
  add(started.writes, same->epochs.write.epoch);
  return is_new ? std::optional(same->epochs) : std::nullopt;
}

// Empty groups before a thread's first copy make no difference to any wait.
void AsyncOperations::commit_bulk_group(const emu::Lane& lane) {
  const auto found = bulk_groups_.find(lane.rank);
  if (found == bulk_groups_.end()) return;
  BulkGroups& groups = found->second;
  groups.committed.push_back(groups.started);
  if (groups.committed.size() > kRememberedGroups) groups.committed.pop_front();
}

void AsyncOperations::wait_for_bulk_groups(const emu::Lane& lane, unsigned pending, bool reads_only) {
  const auto found = bulk_groups_.find(lane.rank);
  if (found == bulk_groups_.end() || found->second.committed.size() <= pending) return;
  BulkGroups& groups = found->second;
  const BulkMark& covered = groups.committed[groups.committed.size() - 1 - pending];
  groups.awaited.reads.join(covered.reads);
  if (!reads_only) groups.awaited.writes.join(covered.writes);
  VectorClock& acquired = state_of(lane).sync_of(lane).acquired;
  acquired.join(groups.awaited.reads);
  acquired.join(groups.awaited.writes);
}

void AsyncOperations::start_product(const emu::Lane& lane) {
  BlockState& state = state_of(lane);
  const unsigned first_warp = lane.warp() / emu::kWarpsPerWarpgroup * emu::kWarpsPerWarpgroup;
  Product& product = warpgroup_of(lane).last;
  product.operation = products_.take(lane, Queue::products, first_warp * emu::kWarpSize);
  product.before = state.own_accesses_of(first_warp, emu::kWarpsPerWarpgroup);
}

void AsyncOperations::commit_product_group(emu::LaneGroup warp) {
  std::deque<Product>& committed = product_groups_of(warp.first()).committed;
  committed.push_back(warpgroup_of(warp.first()).last);
  if (committed.size() > kRememberedGroups) committed.pop_front();
}

void AsyncOperations::wait_for_product_groups(emu::LaneGroup warp, unsigned pending) {
  ProductGroups& groups = product_groups_of(warp.first());
  if (groups.committed.size() <= pending) return;
  const Product& covered = groups.committed[groups.committed.size() - 1 - pending];
  if (covered.operation.epoch <= groups.awaited) return;
  groups.awaited = covered.operation.epoch;
  BlockState& state = state_of(warp.first());
  const std::uint64_t key = clock_key::queue(*state.activity, warp.block().number, Queue::products, warp.first().rank);
  ThreadSync ended{.performed = covered.before};
  ended.acquired.raise(key, end_of(state, groups.awaited).steps);
  state.acquire(warp, ended);
}

bool AsyncOperations::has_awaited(const emu::Lane& lane, Epoch product) {
  return product <= product_groups_of(lane).awaited;
}

AsyncOperations::Stage AsyncOperations::stage_of(const EpochOwner& operation) const {
  if (operation.queue == Queue::products) {
    Stage stage = Stage::uncommitted;
    for (const ProductGroups& groups : warpgroups_.at(operation.warp() / emu::kWarpsPerWarpgroup).warps) {
      if (operation.tick <= groups.awaited.tick()) return Stage::awaited;
      if (!groups.committed.empty() && operation.tick <= groups.committed.back().operation.epoch.tick())
        stage = Stage::committed;
    }
    return stage;
  }
  const BulkGroups& groups = bulk_groups_.at(operation.thread);
  const auto covers = [&](const BulkMark& mark) {
    return happens_before(operation, operation.queue == Queue::bulk_reads ? mark.reads : mark.writes);
  };
  if (covers(groups.awaited)) return Stage::awaited;
  const auto group = std::ranges::find_if(groups.committed, covers);
  if (group == groups.committed.end()) return Stage::uncommitted;
  return groups.awaited.reads.includes(group->reads) ? Stage::source_read : Stage::committed;
}

std::optional<AsyncOperations::Signal> AsyncOperations::signal_of(const EpochOwner& operation) const {
  for (const auto& [barrier, queue] : barrier_queues_) {
    const auto later = queue.phases.upper_bound(operation.time);
    if (queue.id == operation.queue && later != queue.phases.begin()) return Signal{barrier, std::prev(later)->second};
  }
  return std::nullopt;
}

}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using detect::state_of;

void on_bulk_commit(Lane& lane) { state_of(lane).async_operations.commit_bulk_group(lane); }

void on_bulk_wait(Lane& lane, const SyncStep& step) {
  state_of(lane).async_operations.wait_for_bulk_groups(lane, step.count, step.op == SyncOp::bulk_wait_for_reads);
}

void on_product_commit(LaneGroup warp) { state_of(warp.first()).async_operations.commit_product_group(warp); }

void on_product_wait(LaneGroup warp, unsigned pending_groups) {
  state_of(warp.first()).async_operations.wait_for_product_groups(warp, pending_groups);
}

}  // namespace warpsan::emu::hooks
