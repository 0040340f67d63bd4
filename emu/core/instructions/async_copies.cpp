// cp.async and memcpy_async. The bytes move at once, as the copy starts. The lane still keeps the copy in its queue
// until a wait covers it, or until it hands the copy over to a barrier. Until the wait, both sides belong to the copy.
#include <cstring>
#include <utility>
#include <vector>

#include "emu/abi/entry_points.h"
#include "emu/core/events/hooks.h"
#include "emu/core/scheduler/cluster.h"

namespace warpsan::emu {

void __warpsan_rt_async_copy(Lane* lane, const Site* /*site*/, void* destination, void* source, std::size_t bytes,
                             const Site* reading, const Site* writing, const Site* completed) {
  AsyncCopyQueue& queue = lane->block->async_copies_of(*lane);
  AsyncCopy copy{destination, source, bytes, reading, writing, completed, queue.committed_groups, lane};
  const hooks::AsyncCopyValidity valid = hooks::on_async_copy(*lane, copy);
  if (!valid.destination) return;
  copy.has_valid_source = valid.source;
  if (valid.source) {
    std::memmove(destination, source, bytes);
    hooks::on_async_copy_in_flight(copy);
  }
  queue.in_flight.push_back(std::move(copy));
}

void __warpsan_rt_async_commit(Lane* lane, const Site* /*site*/) {
  ++lane->block->async_copies_of(*lane).committed_groups;
}

// Completes all committed groups but the newest `pending`.
void __warpsan_rt_async_wait(Lane* lane, const Site* /*site*/, unsigned pending) {
  AsyncCopyQueue& queue = lane->block->async_copies_of(*lane);
  std::erase_if(queue.in_flight, [&](const AsyncCopy& copy) {
    const bool covered = copy.group + pending < queue.committed_groups;
    if (covered) hooks::on_async_copy_complete(copy);
    return covered;
  });
}

void __warpsan_rt_split_barrier(Lane* lane, const Site* site, SplitOp op, void* barrier, unsigned parity, Order order) {
  if (op == SplitOp::arrive) lane->block->cluster.note_synchronisation();
  if (op != SplitOp::add_copies) return hooks::on_split_barrier(*lane, *site, op, barrier, parity, order);
  hooks::on_async_copies_handed_over(*lane, std::exchange(lane->block->async_copies_of(*lane).in_flight, {}), barrier,
                                     parity);
}

}  // namespace warpsan::emu
