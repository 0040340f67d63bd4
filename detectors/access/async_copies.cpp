// An asynchronous copy from its start to the wait that covers it. Its first checks are those of any copy (plain.cpp).
//
// The destination's cells say that the copy owns them. The source's do not, since it is mostly global memory that many
// blocks read, and a cell has no room for that. Instead the copy remembers which writes the source had at its start.
// Any other that it has at the wait came in between, and a second read there catches those that come later, unordered.
#include <algorithm>

#include "detectors/race/record.h"
#include "detectors/race/report.h"
#include "emu/core/events/cluster_hooks.h"
#include "emu/core/events/hooks.h"
#include "emu/core/instructions/device_calls.h"

namespace warpsan::detect {
namespace {

using emu::AsyncCopy;

// Null unless the bytes are checked.
const emu::Object* checked_object_at(const AsyncCopy& copy, const void* address) {
  const emu::Object& object = emu::object_at(const_cast<emu::Lane&>(*copy.lane), address);
  const bool checked = object.shadow != nullptr && !object.freed && !state_of(*copy.lane).operation->probing &&
                       copy.bytes != 0 && object.contains(reinterpret_cast<std::uintptr_t>(address), copy.bytes);
  return checked ? &object : nullptr;
}

// Calls visit(read, write, class of the write, address) for each write that the launch has made to the copy's source.
template <class Visit>
void for_each_write_to_source(const AsyncCopy& copy, const emu::Object& object, const Visit& visit) {
  CurrentAccess read(*copy.lane, *copy.reading, object);
  read.address = reinterpret_cast<std::uintptr_t>(copy.source);
  read.size = copy.bytes;
  read.ends_async_read = true;
  const Epoch since = state_of(*copy.lane).launch_epoch;
  shadow_of(object)->for_each_slot(read.address, read.size, true, [&](const Shadow::Slot& slot) {
    if ((states::kReads | EnumSet{CellState::unread}).contains(slot.readers.state()) && slot.write.is_below(since))
      return;
    read.cell_size = slot.size;
    slot.for_each_access([&](Epoch epoch, AccessClass type) {
      if (type.writes() && epoch >= since && EpochOwner(epoch).activity == read.activity)
        visit(read, epoch, type, slot.address);
    });
  });
}

// `read_again` is false where the wait is not the issuing thread's, which may be anywhere by now.
void end_read(const AsyncCopy& copy, bool read_again) {
  const emu::Object* source = copy.has_valid_source ? checked_object_at(copy, copy.source) : nullptr;
  if (source == nullptr) return;
  for_each_write_to_source(copy, *source, [&](const CurrentAccess& read, Epoch write, AccessClass type, auto address) {
    if (std::ranges::find(copy.source_writes, write.bits()) == copy.source_writes.end())
      report_race(read, write, type, address);
  });
  if (!read_again) return;
  CurrentAccess read(*copy.lane, *copy.reading, *source);
  read.ends_async_read = true;
  record(read, reinterpret_cast<std::uintptr_t>(copy.source), copy.bytes);
}

}  // namespace
}  // namespace warpsan::detect

namespace warpsan::emu::hooks {

using namespace detect;

void on_async_copy_in_flight(AsyncCopy& copy) {
  const Object* source = checked_object_at(copy, copy.source);
  if (source == nullptr) return;
  for_each_write_to_source(copy, *source, [&](const CurrentAccess&, Epoch write, AccessClass, auto) {
    if (copy.source_writes.empty() || copy.source_writes.back() != write.bits())
      copy.source_writes.push_back(write.bits());
  });
  // Otherwise the same write, made again, would look no different. Nor would the thread's own next read, which a split
  // barrier tells from the copy's.
  BlockState& state = state_of(*copy.lane);
  if (state.activity->releases || std::ranges::any_of(copy.source_writes, [&](std::uint64_t write) {
        return Epoch::from_bits(write).tick() == state.now.tick();
      }))
    state.advance();
}

void on_async_copy_complete(const AsyncCopy& copy) {
  end_read(copy, true);
  if (const Object* destination = checked_object_at(copy, copy.destination)) {
    complete_async_write(CurrentAccess(*copy.lane, *copy.completed, *destination),
                         reinterpret_cast<std::uintptr_t>(copy.destination), copy.bytes);
  }
}

void on_async_copy_abandoned(const AsyncCopy& copy) { end_read(copy, true); }

void on_handed_over_copies_abandoned(Block& block) {
  std::ranges::for_each(state_of(block).split_barriers.take_abandoned_copies(), on_async_copy_abandoned);
}

// A GPU copies asynchronously only into shared memory, so any other copy ends here. So do those of a Thrust call, whose
// epochs say nothing of time.
void on_async_copies_handed_over(Lane& lane, std::vector<AsyncCopy> copies, const void* barrier, unsigned parity) {
  BlockState& state = state_of(lane);
  const bool in_launch = state.activity->kind == Activity::Kind::launch;
  std::erase_if(copies, [&](const AsyncCopy& copy) {
    const bool ends = !in_launch || object_at(lane, copy.destination).space != Space::shared;
    if (ends) on_async_copy_complete(copy);
    return ends;
  });
  if (in_launch) state.split_barriers.add_copies(lane, barrier, parity, std::move(copies));
}

void on_split_barrier(Lane& lane, const Site& site, SplitOp op, const void* barrier, unsigned parity, Order order) {
  BlockState& state = state_of(lane);
  if (op == SplitOp::pass || op == SplitOp::miss || op == SplitOp::group_wait) state.last_split_wait = &site;
  const LaneGroup alone(lane);
  switch (op) {
    case SplitOp::arrive: return state.split_barriers.arrive(alone, barrier, parity, order);
    case SplitOp::complete: return state.split_barriers.complete(lane, barrier, parity);
    case SplitOp::miss:
      return state.split_barriers.note_failed_wait(alone,
                                                   {&site, SyncOp::wait_for_phase, const_cast<void*>(barrier), parity});
    case SplitOp::group_arrive: return state.arrive_at_group_barrier(lane);
    case SplitOp::group_wait: return state.begin_group_wait();
    default: WARPSAN_CHECK(op == SplitOp::pass);
  }
  for (const AsyncCopy& copy : state.split_barriers.pass(alone, barrier, parity, order)) end_read(copy, false);
}

void on_mbarrier_passed(LaneGroup lanes, const SyncStep& step, unsigned parity) {
  state_of(lanes.first()).last_split_wait = step.site;
  SplitBarriers& barriers = state_of(*lanes.block().cluster.block_at(step.barrier)).split_barriers;
  for (const AsyncCopy& copy : barriers.pass(lanes, step.barrier, parity, step.order, step.scope))
    end_read(copy, false);
}

}  // namespace warpsan::emu::hooks
