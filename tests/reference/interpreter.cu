// A kernel that runs a list of instructions and logs each, so that one compiled file can run any number of programs.
// The log gives the reference detector the order of the run's atomics, on which release and acquire depend.
#include <cooperative_groups.h>
#include <warpsan/builtins.h>

#include <algorithm>
#include <cuda/barrier>

#include "tests/reference/family.h"
#include "tests/reference/interpreted_programs.h"
#include "tests/reference/interpreter.cuh"

using namespace reference;
using interpreted::kMemoryBytes;
using interpreted::offset_for;
using warpsan::BarrierOp;

namespace {

using SplitBarrier = cuda::barrier<cuda::thread_scope_block>;

__device__ void set_up(SplitBarrier* barriers, const Run& run) {
  for (unsigned at = 0; threadIdx.x == 0 && at < run.length; ++at) {
    const Instruction instruction = unchecked(run.code)[at];
    if (instruction.op == Op::split_arrive) init(barriers + instruction.barrier, instruction.barrier_threads);
  }
  __syncthreads();
}

__device__ void take_split_step(const Instruction& instruction, SplitBarrier* barriers) {
  switch (instruction.op) {
    case Op::split_arrive: barriers[instruction.barrier].arrive(); break;
    case Op::split_add_copies: barriers[instruction.barrier].__add_copies(); break;
    case Op::split_wait: barriers[instruction.barrier].wait_parity(instruction.phase % 2 != 0); break;
    case Op::grid_arrive: cooperative_groups::this_grid().barrier_arrive(); break;
    default: cooperative_groups::this_grid().barrier_wait();
  }
}

template <class T>
__device__ void access_range(Run* run, const Instruction& instruction, char* global, Event tag, Event event) {
  const bool writes = instruction.op == Op::write;
  const unsigned role = unchecked(run->code)[tag.instruction].role;
  const bool is_checked = __warpsan_check_elements(global + event.offset, instruction.elements, sizeof(T),
                                                   writes ? warpsan::ElementAccess::write : warpsan::ElementAccess::read);
  for (unsigned i = 0; i < instruction.elements; ++i, ++tag.offset, event.offset += sizeof(T)) {
    if (i != 0) {
      __warpsan_tag(role, tag.offset);
      log_event(run, tag);
    }
    if (!is_checked) plain<T>(global + event.offset, writes);
    log_event(run, event);
  }
}

// A kernel that tags runs only as threads, so one that does not must not seem to.
template <bool kReleases, bool kWarpBarriers, bool kTags = false>
__global__ void interpret(Run* host_run, char* global, bool fills_shared) {
  alignas(16) __shared__ char shared[kMemoryBytes];
  if (fills_shared) {
    if (threadIdx.x == 0) memset(shared, 0, kMemoryBytes);
    __syncthreads();
  }
  Run* run = unchecked(host_run);
  __shared__ SplitBarrier barriers[kSplitBarriers];
  if (kReleases && run->has_split_barriers) set_up(barriers, *run);
  unsigned long long values[2];
  Event last_tag{};
  for (unsigned at = 0; at < run->length; ++at) {
    const Instruction instruction = unchecked(run->code)[at];
    if (!instruction.is_run_by(blockIdx.x, threadIdx.x)) continue;
    const Event event{blockIdx.x, threadIdx.x, at, offset_for(instruction.offset, instruction.stride, threadIdx.x),
                      instruction.source};
    if (kTags && instruction.elements != 0) {
      if (instruction.size == 1) access_range<char>(run, instruction, global, last_tag, event);
      if (instruction.size == 2) access_range<short>(run, instruction, global, last_tag, event);
      if (instruction.size == 4) access_range<int>(run, instruction, global, last_tag, event);
      if (instruction.size == 8) access_range<long>(run, instruction, global, last_tag, event);
      continue;
    }
    // An arrival must be in the log before the threads that it lets go.
    if (instruction.op == Op::arrive_counted) log_event(run, event);
    switch (instruction.op) {
      case Op::sync_block: __syncthreads(); break;
      case Op::sync_grid: __warpsan_grid_sync(); break;
      case Op::sync_warp:
        if constexpr (kWarpBarriers) __syncwarp(instruction.mask);
        break;
      case Op::sync_counted:
        if constexpr (kReleases) __warpsan_barrier(BarrierOp::sync, 0, instruction.barrier, instruction.barrier_threads);
        break;
      case Op::arrive_counted:
        if constexpr (kReleases)
          __warpsan_barrier(BarrierOp::arrive, 0, instruction.barrier, instruction.barrier_threads);
        break;
      case Op::split_arrive ... Op::grid_wait:
        if constexpr (kReleases) take_split_step(instruction, barriers);
        break;
      case Op::async_copy: __warpsan_async_copy(shared + event.offset, global + event.source, instruction.size); break;
      case Op::async_commit: __warpsan_async_commit(); break;
      case Op::async_wait: __warpsan_async_wait(instruction.pending_groups); break;
      case Op::tag:
        if constexpr (kTags) __warpsan_tag(instruction.role, (last_tag = event).offset);
        break;
      case Op::converge: __activemask(); break;
      case Op::exit: break;
      default:
        if (instruction.shared) {
          access<kReleases>(instruction, shared + event.offset, values + at % 2);
        } else {
          access<kReleases>(instruction, global + event.offset, values + at % 2);
        }
    }
    if (instruction.op != Op::arrive_counted) log_event(run, event);
    if (instruction.op == Op::exit) return;
  }
}

void launch(Step& step, char* global, cudaStream_t stream) {
  const auto has = [&](auto test) { return std::any_of(step.code.begin(), step.code.end(), test); };
  const bool splits = has([](const Instruction& each) { return each.op >= Op::split_arrive && each.op <= Op::grid_wait; });
  const bool releases = splits || has([](const Instruction& each) {
    return each.op == Op::fence || each.op == Op::sync_counted || each.order != Order::relaxed;
  });
  const bool warps = has([](const Instruction& each) { return each.op == Op::sync_warp; });
  const auto kernel = step.call  ? interpret<false, false, true>
                      : releases ? (warps ? interpret<true, true> : interpret<true, false>)
                                 : (warps ? interpret<false, true> : interpret<false, false>);
  std::size_t most_events = 0;
  for (const Instruction& each : step.code)
    most_events += step.grid.count() * (each.elements != 0 ? 2 * each.elements : step.block.count());
  step.events.resize(most_events);
  Run run{step.code.data(), static_cast<unsigned>(step.code.size()), step.events.data(), 0, splits};
  Run* pointer = &run;
  void* arguments[] = {&pointer, &global, &step.fills_shared};
  launch_kernel(reinterpret_cast<void*>(kernel), step, arguments, 0, stream);
  step.events.resize(run.event_count);
}

}  // namespace

const Family& reference::family() {
  static const Family interpreter{
      .global_bytes = kMemoryBytes,
      .features = {"ordinary launch", "cooperative launch", "Thrust call", "block barrier", "warp barrier",
                   "grid barrier", "counted barrier", "asynchronous copy", "volatile shared memory", "shared atomic",
                   "global atomic", "part of a word", "several words", "split barrier", "split grid barrier",
                   "copy that a barrier ends", "non-coherent read", "range of elements"},
      .features_on_one_worker = {"fence", "fence by whole warps", "ticket", "red"},
      .generate = interpreted::generate,
      .launch = launch};
  return interpreter;
}
