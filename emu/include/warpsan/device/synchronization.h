// Block barriers, fences, and the ways in which a thread pauses or stops. __syncthreads() is built into clang.
#pragma once

#include <warpsan/device/common.h>

WARPSAN_DEVICE int __syncthreads_count(int predicate) {
  return __warpsan_barrier(warpsan::BarrierOp::count, predicate, 0, 0);
}
WARPSAN_DEVICE int __syncthreads_and(int predicate) {
  return __warpsan_barrier(warpsan::BarrierOp::all, predicate, 0, 0);
}
WARPSAN_DEVICE int __syncthreads_or(int predicate) {
  return __warpsan_barrier(warpsan::BarrierOp::any, predicate, 0, 0);
}
WARPSAN_DEVICE void __barrier_sync(unsigned id) {
  __warpsan_barrier(warpsan::BarrierOp::sync, 0, id | warpsan::kUnalignedBarrier, 0);
}
WARPSAN_DEVICE void __barrier_sync_count(unsigned id, unsigned threads) {
  __warpsan_barrier(warpsan::BarrierOp::sync, 0, id, threads);
}

WARPSAN_DEVICE void __threadfence_block() { __warpsan_fence(warpsan::Order::seq_cst, warpsan::Scope::block); }
WARPSAN_DEVICE void __threadfence_cluster() { __warpsan_fence(warpsan::Order::seq_cst, warpsan::Scope::cluster); }
WARPSAN_DEVICE void __threadfence() { __warpsan_fence(warpsan::Order::seq_cst, warpsan::Scope::device); }
WARPSAN_DEVICE void __threadfence_system() { __warpsan_fence(warpsan::Order::seq_cst, warpsan::Scope::system); }

WARPSAN_DEVICE void __nanosleep(unsigned nanoseconds) { __warpsan_sleep(nanoseconds); }
__attribute__((noreturn)) WARPSAN_DEVICE void __trap() { __warpsan_trap(); }
// With no debugger attached, a breakpoint ends the kernel as a trap does.
WARPSAN_DEVICE void __brkpt(int = 0) { __warpsan_trap(); }
// Only a profiler can read these counters.
WARPSAN_DEVICE void __prof_trigger(int) {}
