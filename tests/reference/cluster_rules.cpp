#include "tests/reference/cluster_rules.h"

namespace reference {

ClusterRules::ClusterRules(const Step& launch, Grid& grid, Memory& memory, unsigned& last_thread_id)
    : launch_(launch), grid_(grid), memory_(memory), last_thread_id_(last_thread_id) {
  for (const auto& [index, thread] : grid) {
    first_block_ = thread.place.block - index.first;
    block_of_[thread.id] = thread.place.block;
  }
}

bool ClusterRules::try_run(const Event& event) {
  const Instruction& step = launch_.code[event.instruction];
  Thread& thread = grid_.at({event.block, event.thread});
  switch (step.op) {
    case Op::cluster_arrive: arrive_at_cluster_barrier(thread, step); break;
    case Op::cluster_wait:
      for (unsigned phase = 0; phase <= step.phase; ++phase)
        share(thread, cluster_phases_[{thread.place.cluster, phase}]);
      break;
    case Op::mbarrier_arrive: arrive_at_mbarrier(thread, step, launch_.peer_of(event.block, step.peer)); break;
    case Op::mbarrier_wait: pass_mbarrier(thread, step, event.block); break;
    case Op::proxy_fence: memory_.add_proxy_fence(thread); break;
    case Op::bulk_load:
    case Op::bulk_to_peer:
    case Op::async_store: start_load(thread, step, event); break;
    case Op::bulk_store:
    case Op::bulk_reduction: start_store(thread, step, event); break;
    case Op::bulk_commit: stores_[thread.id].commit(); break;
    case Op::bulk_wait:
    case Op::bulk_wait_for_reads: {
      const Stores covered = stores_[thread.id].covered_by_wait(step.pending_groups);
      thread.clock.join(covered.reads);
      if (step.op == Op::bulk_wait) thread.clock.join(covered.writes);
      break;
    }
    case Op::product: start_product(step, event); break;
    case Op::product_commit: products_[thread.id].commit(); break;
    case Op::product_wait: {
      const Products covered = products_[thread.id].covered_by_wait(step.pending_groups);
      thread.clock.join(covered.reads);
      thread.performed.join(covered.performed);
      break;
    }
    default: return false;
  }
  return true;
}

Thread ClusterRules::start_operation(const Thread& thread) {
  block_of_[++last_thread_id_] = thread.place.block;
  return {.id = last_thread_id_, .place = thread.place, .clock = thread.clock, .performed = thread.performed};
}

Epoch ClusterRules::touch(Thread& operation, Range range, Access access) {
  memory_.touch(operation, range, access);
  const Epoch epoch = operation.clock.latest_of(operation.id);
  all_operations_.add(epoch);
  return epoch;
}

// A relaxed arrival passes on only what fences have released.
void ClusterRules::arrive_at_cluster_barrier(Thread& thread, const Instruction& arrival) {
  Thread& phase = cluster_phases_[{thread.place.cluster, arrival.phase}];
  if (releases(arrival.order)) return share(phase, thread);
  phase.clock.join(thread.fenced[Scope::cluster]);
  phase.performed.join(thread.performed);
}

void ClusterRules::arrive_at_mbarrier(Thread& thread, const Instruction& arrival, unsigned block) {
  Phase& phase = phase_at(block, arrival);
  if (number_of(block) == thread.place.block) {
    if (releases(arrival.order)) return share(phase.arrived, thread);
    return phase.arrived.clock.join(thread.fenced[Scope::block]);
  }
  // From another block, any arrival shows that the earlier accesses have been performed. Only cluster scope releases.
  const bool reaches = arrival.scope >= Scope::cluster;
  phase.arrived.performed.join(thread.clock);
  phase.arrived.performed.join(
      thread.performed.only([&](unsigned id) { return reaches || block_of_[id] == thread.place.block; }));
  if (reaches) phase.from_peers.join(releases(arrival.order) ? thread.clock : thread.fenced[Scope::cluster]);
}

void ClusterRules::pass_mbarrier(Thread& thread, const Instruction& wait, unsigned block) {
  for (unsigned index = 0; index <= wait.phase; ++index) {
    const Phase& phase = phases_[{block, wait.barrier, index}];
    if (acquires(wait.order)) share(thread, phase.arrived);
    thread.performed.join(phase.arrived.performed);
    const ScopedClocks found = {{Scope::block, phase.arrived.clock}, {Scope::cluster, phase.from_peers}};
    acquire(thread, found, wait.order, wait.scope);
    join(thread.observed, found);
  }
}

// There is an operation for each block that it writes. The one for its own block, or else the first, also reads.
void ClusterRules::start_load(const Thread& thread, const Instruction& copy, const Event& event) {
  std::vector<unsigned> targets;
  for (unsigned rank = 0; rank < launch_.cluster; ++rank) {
    if ((copy.multicast >> rank & 1) != 0) targets.push_back(event.block - event.block % launch_.cluster + rank);
  }
  if (targets.empty()) targets.push_back(launch_.peer_of(event.block, copy.peer));
  const unsigned reader = std::ranges::count(targets, event.block) != 0 ? event.block : targets.front();

  const Agent agent = copy.op == Op::async_store ? Agent::async_store : Agent::async_proxy;
  for (const unsigned target : targets) {
    Thread operation = start_operation(thread);
    if (target == reader && copy.op != Op::async_store) {
      const unsigned source = copy.op == Op::bulk_load ? Range::kInGlobalMemory : thread.place.block;
      touch(operation, {source, event.source, copy.size}, {.writes = false, .agent = agent});
    }
    phase_at(target, copy)
        .arrived.clock.add(
            touch(operation, {number_of(target), event.offset, copy.size}, {.writes = true, .agent = agent}));
  }
}

// Lanes of a warp that start the very same store start it once, unless one comes after the end of the other's read.
void ClusterRules::start_store(const Thread& thread, const Instruction& copy, const Event& event) {
  const bool reduces = copy.op == Op::bulk_reduction;
  WarpStore reduction;
  WarpStore& store =
      reduces ? reduction : last_stores_[{event.block, thread.warp, event.source, event.offset, copy.size}];
  if (store.threads.empty() || store.threads.contains(thread.id) || thread.clock.includes(store.read)) {
    Thread operation = start_operation(thread);
    store.read = touch(operation, {thread.place.block, event.source, copy.size}, {.agent = Agent::async_proxy});
    store.write = touch(operation, {Range::kInGlobalMemory, event.offset, copy.size},
                        {.writes = true, .relaxed = reduces, .scope = Scope::device, .agent = Agent::async_proxy});
    store.threads.clear();
  }
  store.threads.insert(thread.id);
  stores_[thread.id].started.reads.add(store.read);
  stores_[thread.id].started.writes.add(store.write);
}

// When the first thread goes on from a product, all four warps have reached it. Each warp's quarter reads all of B.
void ClusterRules::start_product(const Instruction& product, const Event& event) {
  const unsigned warpgroup = event.thread / kWarpgroupSize, first = warpgroup * kWarpgroupSize;
  if (!started_products_.insert({event.instruction, event.block, warpgroup}).second) return;

  Products started;
  for (unsigned warp = first; warp < first + kWarpgroupSize; warp += kWarpSize) {
    Thread quarter = start_operation(grid_.at({event.block, warp}));
    for (unsigned index = warp; index < warp + kWarpSize; ++index) {
      const Thread& lane = grid_.at({event.block, index});
      share(quarter, lane);
      started.performed.add(lane.clock.latest_of(lane.id));
    }
    started.reads.add(
        touch(quarter, {quarter.place.block, product.offset, product.size}, {.agent = Agent::async_proxy}));
  }
  for (unsigned index = first; index < first + kWarpgroupSize; ++index) {
    Products& all = products_[grid_.at({event.block, index}).id].started;
    all.reads.join(started.reads);
    all.performed.join(started.performed);
  }
}

}  // namespace reference
