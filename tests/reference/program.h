// A random CUDA program as data: what the host does, and for each launch a trace of what its threads did.
// compare.cu runs the program under warpsan, and the reference detector judges the traces.
#pragma once

#include <warpsan/contract.h>
#include <warpsan/operations.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace reference {

using warpsan::Order;
using warpsan::Overlap;
using warpsan::Scope;

// The default stream, a blocking one, and two that are not.
constexpr unsigned kStreams = 4;
constexpr unsigned kEvents = 2;
constexpr unsigned kSplitBarriers = 3;
constexpr unsigned kWarpSize = 32;
constexpr unsigned kWarpgroupSize = 4 * kWarpSize;
constexpr unsigned kEveryone = ~0U;

enum class Op : std::uint8_t {
  read,
  write,
  volatile_read,
  volatile_write,
  atomic_load,
  atomic_store,
  atomic_add,
  ticket,          // an atomic addition whose result is used
  bulk_load,       // from global memory to the shared memory of `peer`, or of each of `multicast`; it signals `barrier`
  bulk_to_peer,    // likewise, but from the block's own shared memory
  async_store,     // st.async to `peer`, which also signals `barrier`
  bulk_store,      // from shared to global memory, in the thread's bulk group
  bulk_reduction,  // likewise, but it adds
  product,         // a wgmma by the whole warpgroup, whose B is in shared memory
  async_copy,      // from global to shared memory
  async_commit,
  async_wait,
  fence,
  sync_block,
  sync_warp,
  sync_grid,
  sync_counted,
  arrive_counted,
  split_arrive,      // at the block's cuda::barrier number `barrier`, which expects `barrier_threads`
  split_add_copies,  // hands the thread's copies to its open phase
  split_wait,        // for phase `phase` of it
  grid_arrive,
  grid_wait,
  cluster_arrive,
  cluster_wait,
  mbarrier_arrive,  // `arrivals` times at `peer`'s number `barrier`, which then also expects `size` more bytes
  mbarrier_wait,    // for phase `phase`
  proxy_fence,
  bulk_commit,
  bulk_wait,
  bulk_wait_for_reads,
  product_commit,
  product_wait,
  tag,       // names the role and the position of the thread's next accesses in a Thrust call
  converge,  // changes the schedule, and orders nothing
  exit,
};

constexpr bool is_access(Op op) { return op <= Op::async_copy; }
constexpr bool is_volatile(Op op) { return op == Op::volatile_read || op == Op::volatile_write; }
constexpr bool is_bulk_copy(Op op) { return op >= Op::bulk_load && op <= Op::bulk_reduction; }
constexpr bool waits_at_barrier(Op op) { return op >= Op::sync_block && op <= Op::sync_counted; }

struct Instruction {
  Op op = Op::read;
  // Who runs it: these blocks and threads, or for sync_warp the lanes of `mask` in their warps.
  unsigned block = kEveryone;
  unsigned first_thread = 0, last_thread = kEveryone;
  unsigned mask = 0;

  bool shared = false;
  // Whose shared memory or mbarrier it uses: the block so many ranks further on in the cluster, going round.
  unsigned peer = 0;
  unsigned multicast = 0;  // a mask of ranks
  unsigned size = 4;
  Scope scope = Scope::device;
  Order order = Order::relaxed;
  bool non_coherent = false;  // a read by __ldg
  bool is_of_update = false;  // in a compiled kernel, a read whose element is written next
  bool is_reduction = false;  // an atomic_add by PTX's red

  unsigned barrier = 0, barrier_threads = 0;  // a counted barrier's number, and how many threads arrive at it
  unsigned phase = 0;
  unsigned arrivals = 0;
  unsigned pending_groups = 0;  // that a wait leaves in flight
  unsigned role = 0;            // of a tag
  // If not 0, a plain access goes on to so many consecutive elements in all, at the positions that follow its tag's.
  // They are first offered to __warpsan_check_elements().
  unsigned elements = 0;

  // From these, the interpreter works out each thread's Event.
  unsigned offset = 0, source = 0, stride = 0;
  // How often the innermost loop around it runs in a compiled kernel. Only coverage looks at this.
  unsigned trip_count = 0;

  [[nodiscard]] constexpr bool is_run_by(unsigned in_block, unsigned thread) const {
    if (block != kEveryone && block != in_block) return false;
    if (op != Op::sync_warp) return first_thread <= thread && thread <= last_thread;
    const unsigned warp = thread / kWarpSize;
    return first_thread / kWarpSize <= warp && warp <= last_thread / kWarpSize && (mask >> thread % kWarpSize & 1) != 0;
  }
};

// One thread's execution of one instruction.
struct Event {
  unsigned block, thread, instruction;
  unsigned offset;  // of an access, in bytes; for a tag, the position
  unsigned source;  // the offset that an asynchronous copy reads
};

// The contract of one Thrust call. See <warpsan/contract.h>.
struct Call {
  static constexpr unsigned kRoles = 4;
  using Overlaps = std::array<std::array<Overlap, kRoles>, kRoles>;

  Overlaps overlaps{};
  unsigned positions = 0;

  // A comparator is such a role. Each of its tags conflicts with every other.
  [[nodiscard]] bool has_no_positions(unsigned role) const { return overlaps[role][role] == Overlap::never; }
};

// The threads of a block, or the blocks of a grid.
struct Shape {
  unsigned columns = 1, rows = 1;

  [[nodiscard]] constexpr unsigned count() const { return columns * rows; }
};

struct Kernel;

struct Step {
  enum class Kind : std::uint8_t {
    launch,
    fill,
    copy,
    record,
    wait,
    synchronize,
    host_read,
    host_write,
    upload,        // cudaMemcpy from pageable memory, in the default stream
    download,      // and to it
    elapsed_time,  // between the two events
  };

  Kind kind = Kind::launch;
  unsigned stream = 0, event = 0;
  unsigned offset = 0, source = 0, size = 0;

  // The rest is for launches.
  Shape grid, block;
  bool cooperative = false;
  unsigned cluster = 0;              // how many blocks each has; 0 unless the launch is one of cluster_programs.h
  std::shared_ptr<const Call> call;  // consecutive launches with the same pointer are one call
  // A compiled kernel and its arguments. Without one, the interpreter runs `code`.
  const Kernel* kernel = nullptr;
  std::vector<int> arguments;
  bool fills_shared = false;  // the interpreter first writes all shared memory, since unwritten bytes take slow paths

  // The trace. The interpreter logs its events as they happen. Those of a compiled kernel are worked out beforehand,
  // in an order that is possible but need not be the run's, with an instruction for each execution of a statement.
  std::vector<Instruction> code;
  std::vector<Event> events;

  [[nodiscard]] unsigned peer_of(unsigned own_block, unsigned ranks_on) const {
    return cluster == 0 ? own_block : own_block / cluster * cluster + (own_block + ranks_on) % cluster;
  }
};

using Program = std::vector<Step>;

// Otherwise its memory is device memory.
bool uses_managed_memory(const Program& program);

std::string describe(const Program& program);

}  // namespace reference
