// As interpreter.cu, for the programs of cluster_programs.h.
#include <warpsan/builtins.h>

#include <algorithm>

#include "tests/reference/cluster_programs.h"
#include "tests/reference/family.h"
#include "tests/reference/interpreter.cuh"

using namespace reference;
using namespace reference::clusters;
using warpsan::BulkDirection;
using warpsan::ElementType;
using warpsan::Reduction;
using warpsan::SyncOp;

namespace {

template <SyncOp kOp>
__device__ bool step(void* barrier = nullptr, unsigned count = 0, int bytes = 0, Order order = Order::relaxed,
                     Scope scope = Scope::cluster) {
  return __warpsan_sync_step(kOp, barrier, count, bytes, order, scope) != 0;
}

// A step's order and scope must be constants.
template <SyncOp kOp, Order kOrder>
__device__ bool step_at_mbarrier(const Instruction& each, void* barrier, unsigned count, int bytes) {
  if (each.order == Order::relaxed) {
    if (each.scope == Scope::block) return step<kOp>(barrier, count, bytes, Order::relaxed, Scope::block);
    return step<kOp>(barrier, count, bytes, Order::relaxed, Scope::cluster);
  }
  if (each.scope == Scope::block) return step<kOp>(barrier, count, bytes, kOrder, Scope::block);
  return step<kOp>(barrier, count, bytes, kOrder, Scope::cluster);
}

template <class T>
__device__ T* at_peer(T* own, unsigned ranks_on) {
  return static_cast<T*>(__cluster_map_shared_rank(own, (__clusterRelativeBlockRank() + ranks_on) % __clusterSizeInBlocks()));
}

// A is in registers. Both halves of B are the same kOperandBytes.
__device__ void multiply(const char* b, float (&sums)[4]) {
  const unsigned long long descriptor = __cvta_generic_to_shared(b) % (1 << 18) / 16;
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, {%4, %4, %4, %4}, %5, 1, 1, 1, 0;"
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
               : "r"(0), "l"(descriptor)
               : "memory");
}

__device__ void take_asynchronous_step(const Instruction& each, char* shared, char* global, unsigned long long* barrier,
                                       float (&sums)[4]) {
  char* tile = at_peer(shared, each.peer) + each.offset;
  void* signalled = at_peer(barrier, each.peer);
  switch (each.op) {
    case Op::bulk_load:
      __warpsan_bulk_copy(tile, global + each.source, each.size, signalled, each.multicast,
                          BulkDirection::global_to_shared, Reduction::none, ElementType::u8);
      break;
    case Op::bulk_to_peer:
      __warpsan_bulk_copy(tile, shared + each.source, each.size, signalled, 0, BulkDirection::shared_to_cluster,
                          Reduction::none, ElementType::u8);
      break;
    case Op::async_store: __warpsan_async_store(tile, 1, 1, each.size, signalled, Reduction::none, ElementType::u32); break;
    case Op::bulk_store:
      __warpsan_bulk_copy(global + each.offset, shared + each.source, each.size, nullptr, 0,
                          BulkDirection::shared_to_global, Reduction::none, ElementType::u8);
      break;
    case Op::bulk_reduction:
      __warpsan_bulk_copy(global + each.offset, shared + each.source, each.size, nullptr, 0,
                          BulkDirection::shared_to_global, Reduction::add, ElementType::u32);
      break;
    case Op::product: multiply(tile, sums); break;
    case Op::proxy_fence: step<SyncOp::proxy_fence>(); break;
    case Op::bulk_commit: step<SyncOp::bulk_commit>(); break;
    case Op::bulk_wait: step<SyncOp::bulk_wait>(nullptr, each.pending_groups); break;
    case Op::bulk_wait_for_reads: step<SyncOp::bulk_wait_for_reads>(nullptr, each.pending_groups); break;
    case Op::product_commit: asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); break;
    default:
      if (each.pending_groups == 0) asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
      if (each.pending_groups == 1) asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }
}

// Shared memory takes other paths in a kernel that has no asynchronous operations.
template <bool kAsynchronous>
__global__ void interpret(Run* host_run, char* global, bool fills_shared) {
  alignas(128) __shared__ char shared[kMemoryBytes];
  __shared__ unsigned long long barriers[kMbarriers];
  if (threadIdx.x == 0) {
    if (fills_shared) memset(shared, 0, kMemoryBytes);
    for (unsigned long long& barrier : barriers)
      asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(&barrier), "n"(kArrivalsPerPhase) : "memory");
    if constexpr (kAsynchronous) step<SyncOp::proxy_fence>();
  }
  __cluster_barrier_arrive();
  __cluster_barrier_wait();

  Run* run = unchecked(host_run);
  unsigned long long values[2];
  float sums[4] = {};
  for (unsigned at = 0; at < run->length; ++at) {
    const Instruction each = unchecked(run->code)[at];
    if (!each.is_run_by(blockIdx.x, threadIdx.x)) continue;
    const Event event{blockIdx.x, threadIdx.x, at, offset_for(each, threadIdx.x), each.source};
    // What ends a phase must be in the log before the threads that it lets go.
    const bool may_end_phase = each.op == Op::cluster_arrive || each.op == Op::mbarrier_arrive || is_bulk_copy(each.op);
    if (may_end_phase) log_event(run, event);
    switch (each.op) {
      case Op::read ... Op::ticket:
      case Op::fence:
        if (each.shared) {
          access<true>(each, at_peer(shared, each.peer) + event.offset, values + at % 2);
        } else {
          access<true>(each, global + event.offset, values + at % 2);
        }
        break;
      case Op::sync_block: __syncthreads(); break;
      case Op::cluster_arrive: each.order == Order::relaxed ? __cluster_barrier_arrive_relaxed() : __cluster_barrier_arrive(); break;
      case Op::cluster_wait: __cluster_barrier_wait(); break;
      case Op::mbarrier_arrive:
        step_at_mbarrier<SyncOp::arrive, Order::release>(each, at_peer(barriers + each.barrier, each.peer), each.arrivals, each.size);
        break;
      case Op::mbarrier_wait:
        while (!step_at_mbarrier<SyncOp::wait_for_phase, Order::acquire>(each, barriers + each.barrier, each.phase, 0))
          __warpsan_sleep(0);
        break;
      default:
        if constexpr (kAsynchronous) take_asynchronous_step(each, shared, global, barriers + each.barrier, sums);
    }
    if (!may_end_phase) log_event(run, event);
  }
}

void launch(Step& step, char* global, cudaStream_t stream) {
  const bool is_asynchronous = std::any_of(step.code.begin(), step.code.end(), [](const Instruction& each) {
    return is_bulk_copy(each.op) || each.op == Op::product;
  });
  step.events.resize(step.code.size() * step.grid.count() * step.block.count());
  Run run{step.code.data(), static_cast<unsigned>(step.code.size()), step.events.data()};
  cudaLaunchAttribute cluster{.id = cudaLaunchAttributeClusterDimension, .val = {.clusterDim = {step.cluster, 1, 1}}};
  const cudaLaunchConfig_t config{step.grid.count(), step.block.count(), 0, stream, &cluster, 1};
  cudaLaunchKernelEx(&config, is_asynchronous ? interpret<true> : interpret<false>, &run, global, step.fills_shared);
  step.events.resize(run.event_count);
}

}  // namespace

const Family& reference::family() {
  static const Family interpreter{
      .global_bytes = kMemoryBytes,
      .features = {"access to a peer", "cluster barrier", "remote arrival", "bulk load", "multicast", "tile that is loaded again",
                   "bulk copy to a peer", "asynchronous store", "bulk store", "bulk store by a warp", "bulk reduction",
                   "matrix product", "proxy fence", "shared atomic", "fence"},
      .features_on_one_worker = {"atomics that order a cluster"},
      .generate = generate,
      .launch = launch};
  return interpreter;
}
