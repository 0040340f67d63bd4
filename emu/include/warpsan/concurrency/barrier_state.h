// The state of a cuda::barrier. Its eight bytes are an mbarrier's (<warpsan/operations.h>), so that PTX can use it too.
// One of block scope in shared memory is an mbarrier, unless it has a completion function. Any other counts for itself.
//
// The counting is relaxed, because an acquire there would order too much: the last thread to arrive after all the
// others, a wait that fails after those so far, and a late wait after the next phase's. So the order is stated apart
// from it. Within a block, a builtin does that. A barrier that others can reach has a word for each parity, through
// which arrivals release and waits acquire.
#pragma once

#include <warpsan/concurrency/async_copy.h>

#include <cuda/atomic>

namespace warpsan {
namespace concurrency {

struct NoCompletion {
  WARPSAN_HOST_DEVICE void operator()() const noexcept {}
};

template <cuda::thread_scope scope, bool is_wide = (to_scope(scope) > Scope::block)>
struct PhaseOrder {
  __host__ __device__ void release(unsigned parity) { words[parity].fetch_add(1, cuda::memory_order_release); }
  __host__ __device__ void acquire(unsigned parity) const { words[parity].load(cuda::memory_order_acquire); }

  cuda::atomic<unsigned, scope> words[2];
};

template <cuda::thread_scope scope>
struct PhaseOrder<scope, false> {
  __host__ __device__ void release(unsigned /*parity*/) {}
  __host__ __device__ void acquire(unsigned /*parity*/) const {}
};

template <cuda::thread_scope scope, class Completion = NoCompletion>
class BarrierState {
  using Word = unsigned long long;
  static constexpr Word one_expected = Word{1} << kExpectedArrivalsShift;
  static constexpr Word odd = Word{1} << kParityShift;

 public:
  static constexpr ptrdiff_t max_threads = to_scope(scope) > Scope::block ? __INT_MAX__ : (1 << 20) - 1;

  BarrierState() = default;
  __host__ __device__ constexpr explicit BarrierState(ptrdiff_t threads)
      : word_(static_cast<Word>(threads) * (one_expected + 1)), order_() {}

  // Returns the parity of the phase that the caller arrived in. The last thread to arrive calls `complete`.
  __host__ __device__ unsigned arrive(unsigned arrivals, unsigned leaving, Completion& complete) {
    if (is_mbarrier()) {
      const Word state = leaving != 0 ? take_step<SyncOp::arrive_and_drop, Order::release>(arrivals)
                                      : take_step<SyncOp::arrive, Order::release>(arrivals);
      return state >> kParityShift;
    }
    const unsigned parity = open_parity();
    release(parity);
    const Word change = arrivals + leaving * one_expected;
    const Word left = word_.fetch_sub(change, counting(cuda::memory_order_acq_rel)) - change;
    if (left % one_expected == 0) {
      if constexpr (!std::is_same<Completion, NoCompletion>::value) {
        acquire(parity);
        complete();
        release(parity, /*after_last_arrival=*/true);
      }
      word_.fetch_add(odd + left % odd / one_expected, counting(cuda::memory_order_release));
    }
    return parity;
  }

  // Whether the phase with this parity has ended.
  __host__ __device__ bool has_passed(unsigned parity) const {
    if (is_mbarrier()) return take_step<SyncOp::wait_for_phase, Order::acquire>(parity) != 0;
    if (open_parity() == parity) {
      announce(SplitOp::miss, parity);
      return false;
    }
    acquire(parity);
    return true;
  }

  // Makes the open phase wait for the thread's copies. As on a GPU, only a barrier within a block can, and for any
  // other the thread waits itself.
  __host__ __device__ void add_copies() {
    if (is_mbarrier()) {
      take_step<SyncOp::arrive_after_copies, Order::relaxed>(0);
    } else if (!announce(SplitOp::add_copies, open_parity())) {
      commit_copies();
      wait_for_copies(0);
    }
  }

 private:
  __host__ __device__ bool is_mbarrier() const {
#ifdef __CUDA_ARCH__
    if constexpr (to_scope(scope) <= Scope::block && std::is_same<Completion, NoCompletion>::value)
      return __warpsan_space_of(this) == Space::shared;
#endif
    return false;
  }

  // libcu++ lets the other blocks of a cluster arrive too.
  template <SyncOp op, Order order>
  __host__ __device__ Word take_step(__attribute__((unused)) unsigned count) const {
#ifdef __CUDA_ARCH__
    return __warpsan_sync_step(op, this, count, 0, order, Scope::cluster);
#else
    return 0;
#endif
  }

  // Host threads really run at once, and need the order from the processor.
  static __host__ __device__ constexpr cuda::memory_order counting(
      __attribute__((unused)) cuda::memory_order on_the_host) {
#ifdef __CUDA_ARCH__
    return cuda::memory_order_relaxed;
#else
    return on_the_host;
#endif
  }

  __host__ __device__ unsigned open_parity() const { return word_.load(cuda::memory_order_relaxed) >> kParityShift; }

  __host__ __device__ void release(unsigned parity, bool after_last_arrival = false) {
    if (!announce(after_last_arrival ? SplitOp::complete : SplitOp::arrive, parity)) order_.release(parity);
  }

  __host__ __device__ void acquire(unsigned parity) const {
    if (!announce(SplitOp::pass, parity ^ 1)) order_.acquire(parity);
#ifndef __CUDA_ARCH__
    word_.load(cuda::memory_order_acquire);
#endif
  }

  // False if the barrier is not within a block.
  WARPSAN_HOST_DEVICE bool announce(__attribute__((unused)) SplitOp op, __attribute__((unused)) unsigned parity) const {
#ifdef __CUDA_ARCH__
    if (to_scope(scope) <= Scope::block || __warpsan_space_of(this) == Space::shared) {
      __warpsan_split_barrier(op, this, parity, Order::acq_rel);
      return true;
    }
#endif
    return false;
  }

  cuda::atomic<Word, scope> word_;
  [[no_unique_address]] PhaseOrder<scope> order_;
};

}  // namespace concurrency
}  // namespace warpsan
