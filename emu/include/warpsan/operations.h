// The operation codes that device headers, the compiler and the runtime share. Plain C++11.
#pragma once

namespace warpsan {

enum class Scope : unsigned char { thread, block, cluster, device, system };

// Numbered as the compiler's __ATOMIC_* constants are.
enum class Order : unsigned char { relaxed, consume, acquire, release, acq_rel, seq_cst };

enum class AtomicOp : unsigned char {
  load,
  store,
  exchange,
  compare_exchange,
  add,
  bit_and,
  bit_or,
  bit_xor,
  min_signed,
  max_signed,
  min_unsigned,
  max_unsigned,
  increment,  // old >= value ? 0 : old + 1
  decrement,  // old == 0 || old > value ? value : old - 1
  add_float,  // binary16, binary32 or binary64, by size
  min_float,
  max_float,
  add_half2,
  add_bfloat16,  // one value or a pair, by size
};

enum class BarrierOp : unsigned char {
  sync,
  count,   // returns how many threads passed a non-zero predicate
  all,     // returns whether all did
  any,     // returns whether any did
  arrive,  // signals a counted barrier without waiting
};

// Added to a barrier's id: threads may meet there from different instructions, as at barrier.sync without .aligned.
constexpr unsigned kUnalignedBarrier = 1U << 8;

// A split barrier is one at which a thread first arrives, and later waits.
enum class SplitOp : unsigned char {
  // For a cuda::barrier that is no mbarrier, because it is not in shared memory or has a completion function.
  arrive,
  add_copies,  // the open phase also waits for all of the thread's asynchronous copies
  pass,        // a wait has succeeded
  miss,        // a wait has failed
  complete,    // the last thread to arrive has run a completion function, which is part of the phase that ended
  // For a block or a grid. Its wait is the whole barrier that follows `group_wait`, which orders only the arrivals.
  group_arrive,
  group_wait,
};

// The 64 bits of an mbarrier or a cuda::barrier. The low half counts down the arrivals that the open phase still needs.
// Above it is the number that each phase expects, and at the top the parity of the open phase.
constexpr unsigned kExpectedArrivalsShift = 32;
constexpr unsigned kParityShift = 63;
// An mbarrier's counts are shorter, and the bits that they leave hold the bytes that its phase still expects.
constexpr unsigned kMbarrierCountBits = 20;

// What __warpsan_sync_step() does with its `barrier`, `count` and `bytes`. A wait does not block: it returns 1 if it
// has succeeded, and otherwise 0.
enum class SyncOp : unsigned char {
  // These are for the mbarrier. The first two expect `bytes` more, make `count` arrivals, and return the old state.
  arrive,
  arrive_and_drop,
  expect_bytes,         // a negative number of them completes as many
  arrive_after_copies,  // the phase waits for the thread's cp.async copies, which then make `count` arrivals
  wait_for_phase,       // whose parity is `count`

  cluster_arrive,
  cluster_wait,
  init_fence,  // fence.mbarrier_init

  proxy_fence,
  // The waits for groups leave the newest `count` pending, and always succeed.
  bulk_commit,
  bulk_wait,
  bulk_wait_for_reads,
  // One lane makes the first three for its warp.
  product_fence,
  product_commit,
  product_wait,
  product_start,  // a wait for the whole warpgroup to reach the warp's last product
  // For these two, `barrier` stands for a place in the thread's locals, and `count` is a number of bytes. The first
  // says that accumulators of the last product are there, and the second that another instruction is about to access
  // them.
  hold_accumulators,
  touch_accumulators,

  // After a wait has failed: returns whether to let others run before the next attempt.
  should_yield,
};

// A shared address has the rank of its block in the cluster above this many bits.
constexpr unsigned kBlockRankShift = 24;

enum class BulkDirection : unsigned char { global_to_shared, shared_to_global, shared_to_cluster };

// wgmma's operands are in so many of a thread's matrix registers: first those of A, and then the accumulators.
constexpr unsigned kFirstAccumulator = 4;
constexpr unsigned kMatrixRegisters = kFirstAccumulator + 128;

enum class WarpOp : unsigned char {
  sync,  // the only one that orders memory
  shuffle_index,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  ballot,      // mask of the lanes whose value is non-zero
  all,         // 0 or 1
  any,         // 0 or 1
  match_any,   // mask of the lanes that hold the caller's value
  match_all,   // mask of the lanes that took part if all hold one value, else 0
  reduce_add,  // reductions work on the low 32 bits
  reduce_min_signed,
  reduce_max_signed,
  reduce_min_unsigned,
  reduce_max_unsigned,
  reduce_and,
  reduce_or,
  reduce_xor,
};

enum class Register : unsigned char {
  lane,
  warp,
  multiprocessor,
  multiprocessor_count,
  grid_id,
  dynamic_shared_bytes,
  total_shared_bytes,
  cooperative,  // 1 in a cooperative launch
  device,
  cluster_width,  // these three are in blocks
  cluster_height,
  cluster_depth,
  cluster_rank,      // of the block in its cluster
  explicit_cluster,  // 1 if the launch or its kernel has given the cluster's shape
  clock,
  nanoseconds,
};

// The state space that an instruction needs its address to be in.
enum class Window : unsigned char { generic, global, shared, local, constant };

// What __warpsan_check_elements() checks. An overwrite is a write that fails unless the elements are defined already.
enum class ElementAccess : unsigned char { read, write, overwrite };

// Where an object lives.
enum class Space : unsigned char {
  none,  // pageable host memory, or no memory at all
  global,
  managed,
  pinned,
  constant,
  shared,
  local,
  scratch,  // a library's private memory, which both sides may use and nothing checks
};

}  // namespace warpsan
