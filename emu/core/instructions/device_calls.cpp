// The entry points for barriers, special registers, the device heap, printf and the ends of a lane.
#include "emu/core/instructions/device_calls.h"

#include <atomic>
#include <utility>

#include "emu/core/events/hooks.h"
#include "emu/core/instructions/printf.h"
#include "emu/core/memory/arena.h"
#include "emu/core/scheduler/cluster.h"

namespace warpsan::emu {
namespace {

// The device's clock advances only when it is read, so that a seed repeats a run and a timed wait ends quickly.
constexpr std::uint64_t kCyclesPerClockRead = 1000;
constexpr unsigned kPollsPerTimeSlice = 64;

int device_of(const Lane& lane) { return lane.block->execution->operation.stream->device; }

constexpr Object object_in(Space space, std::size_t size = 0) {
  Object object{};
  object.size = size;
  object.space = space;
  return object;
}

}  // namespace

constinit Object local_memory = object_in(Space::local);
constinit Object no_memory = object_in(Space::none);
constinit Object several_objects = object_in(Space::none);
constinit Object unchecked_memory = object_in(Space::scratch, SIZE_MAX);

void fail(Lane& lane, const Site& site, DeviceFailure failure, std::string_view detail) {
  if (hooks::on_lane_failure(lane, site, failure, detail)) lane.block->fail(failure);
  lane.block->exit_lane(lane);
}

Object* __warpsan_resolve_outside_arena(Lane* lane, const void* address) {
  const auto value = reinterpret_cast<std::uintptr_t>(address);
  if (value - reinterpret_cast<std::uintptr_t>(lane->stack) < lane->block->execution->stack_bytes) {
    for (Object* local = lane->locals; local != nullptr; local = local->next_local) {
      if (local->contains(value, 0)) return local;
    }
    return &local_memory;
  }
  if (Block* owner = lane->block->cluster.block_at(address)) {
    if (Object* object = owner->shared_object_at(value)) return object;
  }
  if (Object& parameters = lane->block->execution->parameters; parameters.contains(value, 1)) return &parameters;
  Object* object = find_object(address);
  return object != nullptr ? object : &no_memory;
}

Lane* __warpsan_begin_barrier(Lane* lane, const Site* site, BarrierOp op, int predicate, unsigned id,
                              unsigned threads) {
  const unsigned number = id & ~kUnalignedBarrier;
  if (number >= kCountedBarriers) fail(*lane, *site, DeviceFailure::trap, "the barrier's id is out of range");
  if (threads == 0) return lane->block->wait_at_block_barrier(*lane, *site, op, predicate != 0, id);
  return lane->block->wait_at_counted_barrier(*lane, *site, op, predicate != 0, number, threads);
}

Lane* __warpsan_begin_grid_sync(Lane* lane, const Site* site) {
  if (!lane->block->execution->launch.cooperative) {
    fail(*lane, *site, DeviceFailure::trap, "a grid barrier needs a launch by cudaLaunchCooperativeKernel");
  }
  return lane->block->pause(*lane, *site, LaneState::grid_barrier);
}

// It does not yield: a sleep is nearly always in a polling loop, which yields by itself and can tell whether it is
// stuck.
void __warpsan_rt_sleep(Lane* lane, const Site* /*site*/, unsigned nanoseconds) { lane->block->cycles += nanoseconds; }

// Two iterations in a row that read the same values will repeat until another thread writes, so the lane is stuck.
Lane* __warpsan_begin_poll(Lane* lane, const Site* site, unsigned iteration) {
  const bool unchanged = iteration != 0 && lane->polled == lane->polled_before;
  lane->polled_before = std::exchange(lane->polled, 0);
  if (!unchanged) lane->block->note_change();
  if (!unchanged && iteration % kPollsPerTimeSlice != kPollsPerTimeSlice - 1) return lane;
  return lane->block->pause(*lane, *site, unchanged ? LaneState::stuck : LaneState::polling);
}

std::uint64_t __warpsan_rt_register(Lane* lane, const Site* /*site*/, Register which) {
  Block& block = *lane->block;
  const Launch& launch = block.execution->launch;
  switch (which) {
    case Register::lane: return lane->lane_id();
    case Register::warp: return lane->warp();
    case Register::multiprocessor: return block.number % kMultiprocessors;
    case Register::multiprocessor_count: return kMultiprocessors;
    case Register::grid_id: return block.execution->serial;
    case Register::dynamic_shared_bytes: return launch.dynamic_shared_bytes;
    case Register::total_shared_bytes: return launch.dynamic_shared_bytes + launch.kernel->code.static_shared_bytes;
    case Register::cooperative: return launch.cooperative ? 1 : 0;
    case Register::device: return device_of(*lane);
    case Register::cluster_width: return launch.cluster.x;
    case Register::cluster_height: return launch.cluster.y;
    case Register::cluster_depth: return launch.cluster.z;
    case Register::cluster_rank: return block.rank_in_cluster;
    case Register::explicit_cluster: return launch.has_explicit_cluster ? 1 : 0;
    case Register::clock:
    case Register::nanoseconds: return block.cycles += kCyclesPerClockRead;
  }
  return 0;
}

Space __warpsan_rt_space_of(Lane* lane, const Site* /*site*/, const void* address) {
  return __warpsan_resolve_outside_arena(lane, address)->space;
}

void* __warpsan_rt_shared_window(Lane* lane, const Site* /*site*/) { return lane->block->cluster.shared_memory(); }

void* __warpsan_rt_malloc(Lane* lane, const Site* site, std::size_t bytes) {
  const int device = device_of(*lane);
  DeviceUsage& usage = device_usage(device);
  usage.has_allocated = true;
  const std::size_t limit = device_limits().heap_bytes;
  if (bytes > limit) return nullptr;
  // A launch that must leave no trace gets scratch memory, which it may write and no report will mention.
  const Space space = hooks::may_have_effects(*lane) ? Space::global : Space::scratch;
  const bool fits = usage.heap_bytes.fetch_add(bytes) + bytes <= limit;
  Object* object = fits ? allocate(bytes, space, Family::device_heap, "malloc in device code", device, site) : nullptr;
  if (object != nullptr) return object->data();
  usage.heap_bytes -= bytes;
  return nullptr;
}

void __warpsan_rt_free(Lane* lane, const Site* site, void* address) {
  if (address == nullptr) return;
  __warpsan_current_lane = lane;
  if (!hooks::may_have_effects(*lane)) {
    const Object* object = find_object(address);
    if (object == nullptr || object->space != Space::scratch) return;
  }
  if (Object* object = object_to_free(address, Family::device_heap, "free in device code", site)) {
    device_usage(object->device).heap_bytes -= object->size;
    release(*object, site);
  }
}

int __warpsan_print(Lane* lane, const char* format, const std::byte* arguments, const Site* reading) {
  if (format == nullptr) return -1;
  if (!hooks::may_have_effects(*lane)) return 0;
  device_usage(device_of(*lane)).has_printed = true;
  return append_printf(lane->block->output, format, arguments,
                       [&](const char* text) { return hooks::on_string_read(*lane, *reading, text); });
}

void __warpsan_rt_exit(Lane* lane, const Site* /*site*/) { lane->block->exit_lane(*lane); }

void __warpsan_rt_trap(Lane* lane, const Site* site) { fail(*lane, *site, DeviceFailure::trap, ""); }

void __warpsan_rt_unreachable(Lane* lane, const Site* site) {
  fail(*lane, *site, DeviceFailure::trap,
       "control reached a point that must be unreachable, such as the end of a function that returns a value");
}

void __warpsan_rt_stack_overflow(Lane* lane, const Site* site) {
  fail(*lane, *site, DeviceFailure::stack_overflow, "");
}

void __warpsan_rt_bad_call(Lane* lane, const Site* site) { fail(*lane, *site, DeviceFailure::illegal_address, ""); }

void __warpsan_rt_assert_failed(Lane* lane, const Site* site, const char* condition, const char* /*file*/,
                                unsigned /*line*/, const char* /*function*/) {
  fail(*lane, *site, DeviceFailure::assertion, condition);
}

void __warpsan_rt_unsupported(Lane* lane, const Site* site, const char* feature) {
  hooks::on_unsupported_in_kernel(*lane, *site, feature);
}

}  // namespace warpsan::emu
