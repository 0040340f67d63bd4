// Follows objects, operations and blocks through their lives.
#include <mutex>

#include "detectors/access/transfers.h"
#include "detectors/findings/collector.h"
#include "detectors/happens_before/host_thread.h"
#include "detectors/memory/validity.h"
#include "detectors/session/load_order.h"
#include "detectors/session/progress.h"
#include "detectors/session/run.h"
#include "detectors/shadow/shadow.h"
#include "emu/core/events/hooks.h"
#include "emu/support/log.h"

namespace warpsan::emu::hooks {

using namespace detect;

namespace {

// Ticks that each block starts with, as a power of two, if its kernel can synchronise at all.
constexpr unsigned kBlockTicksShift = 4;

// Only the thread that has the device uses `last_resumed`.
struct DeviceState {
  const Activity* last_resumed = nullptr;
  Stamp floor = 0;
  SpinLock lock;
  std::vector<std::unique_ptr<Shadow>> retired_shadows;
};

unsigned ticks_shift(const Kernel& kernel) { return kernel.traits != 0 ? kBlockTicksShift : 0; }

Activity& begin_activity(const Operation& operation, Activity::Kind kind) {
  Activity& activity = new_activity();
  activity.kind = kind;
  activity.timeline = fact::stream(operation.stream->id);
  activity.sequence = watch_of(operation).sequence;
  activity.host_thread = watch_of(operation).host_thread;
  activity.launch_number = operation.launch_number;
  const auto& call = watch_of(operation).call;
  activity.api = call != nullptr && !call->internal ? call->contract->algorithm : operation.api;
  activity.site = operation.site;
  activity.stream = operation.stream;
  return activity;
}

void begin_launch(const Operation& operation, const Launch& launch) {
  OperationWatch& watch = watch_of(operation);
  Activity& activity = begin_activity(operation, Activity::Kind::launch);
  activity.kernel = launch.kernel;
  activity.grid = launch.grid;
  activity.block = launch.block;
  activity.releases = (launch.kernel->traits & Kernel::kReleases) != 0;
  activity.muted = !session::kernel_is_selected(launch.kernel->name);
  watch.segment = &reserve_ticks(activity, launch.kernel, 0, launch.grid.count(), ticks_shift(*launch.kernel));
  activity.first_tick = watch.segment->first;
  watch.activity = &activity;
  log::debug("kernel '{}' begins with {} blocks of {} threads, {}", launch.kernel->name, launch.grid.count(),
             launch.block.count(), launch.kernel->frame_bytes != 0 ? "in a lane loop" : "on a fiber each");
  ++(activity.muted ? counters().skipped_launches : counters().launches);
  if (!activity.muted) counters().threads += launch.grid.count() * launch.block.count();
}

// All launches of a call are one activity, whose threads are its roles' positions.
void begin_launch_in_call(const Operation& operation, const Launch& launch) {
  OperationWatch& watch = watch_of(operation);
  Call& call = *watch.call;
  if (call.activity == nullptr) {
    Activity& activity = begin_activity(operation, Activity::Kind::call);
    const Contract& contract = *call.contract;
    activity.site = call.site;
    activity.contract = &contract;
    activity.muted = !session::kernel_is_selected(contract.algorithm);
    activity.position_bits = std::max<unsigned>(10, std::bit_width(call.positions));
    activity.has_free_overlap =
        call.internal || std::any_of(contract.rules, contract.rules + contract.role_count * contract.role_count,
                                     [](const ContractRule& rule) { return rule.overlap == Overlap::always; });
    call.activity = &activity;
  }
  Activity& activity = *call.activity;
  watch.activity = &activity;
  // Each launch numbers the positions again, in ticks of its own, since its stamps use its own kernel's sites.
  watch.segment =
      &reserve_ticks(activity, launch.kernel, 0, std::uint64_t{kMaxRoles} << (activity.position_bits - 10), 0);
  if (activity.first_tick == 0) activity.first_tick = watch.segment->first;
  if (std::exchange(call.run_end, watch.segment->end) != watch.segment->first) call.run_first = watch.segment->first;
  if (!watch.probing) watch.call_tags = CallTags(activity, call.run_first, call.run_end);
  activity.sequence = watch.sequence;
  activity.releases |= (launch.kernel->traits & Kernel::kReleases) != 0;
}

}  // namespace

void on_allocate(Object& object) {
  if (object.variable == nullptr) log::debug("{} gives {} bytes at {:#x}", object.allocator, object.size, object.begin);
  if (object.space == Space::scratch || (object.variable != nullptr && object.variable->literal)) return;
  auto* shadow = new Shadow(object.begin, object.size);
  shadow->starts_written = object.family == Family::variable || object.family == Family::registered;
  shadow->written_unseen = object.allocated_at == nullptr;
  shadow->attach(object);
}

void on_release(Object& object) {
  log::debug("the memory at {:#x} is freed", object.begin);
  set_fast_size(object, 0);
  if (object.shadow == nullptr) return;
  if (std::ranges::any_of(shadow_of(object)->has_vacancies, std::identity())) forget_vacancies(object);
  if (__warpsan_current_lane == nullptr) {
    delete shadow_of(object);
    object.shadow = nullptr;
    return;
  }
  // In a faulty program another worker may be in the middle of an access, so the shadow outlives the launch.
  auto& device = immortal<DeviceState>();
  const std::scoped_lock guard(device.lock);
  device.retired_shadows.emplace_back(shadow_of(object));
}

void on_submit(Operation& operation) {
  HostThread& thread = HostThread::current();
  session::require_wrappers_if_threaded();
  auto watch = std::make_shared<OperationWatch>();
  watch->knowledge = thread.release();
  watch->host_thread = thread.id();
  watch->call = thread.call;
  watch->probing = thread.probing;
  if (thread.call != nullptr) thread.call->stream = operation.stream;
  operation.watch = std::move(watch);
}

bool on_begin(Operation& operation) {
  OperationWatch& watch = watch_of(operation);
  for (const OperationRef& earlier : operation.after) watch.knowledge.join(watch_of(*earlier).knowledge);
  watch.sequence = watch.knowledge.clock.at(fact::stream(operation.stream->id)) + 1;
  note_operation_begun(operation);

  const auto* launch = std::get_if<Launch>(&operation.work);
  if (launch == nullptr) {
    watch.knowledge.settle();
    if (std::holds_alternative<Marker>(operation.work) || std::holds_alternative<Callback>(operation.work)) return true;
    Activity& activity = begin_activity(operation, Activity::Kind::transfer);
    activity.first_tick = reserve_ticks(activity, nullptr, 0, 1, 0).first;
    watch.activity = &activity;
    return check_transfer(operation);
  }
  if (device_failure() != DeviceFailure::none) return false;
  (watch.call != nullptr ? begin_launch_in_call : begin_launch)(operation, *launch);
  watch.knowledge.settle();
  watch.horizon = std::min(watch.knowledge.horizon(), stamp_at(watch.activity->first_tick));
  return true;
}

void on_resume(Operation& operation) {
  auto& device = immortal<DeviceState>();
  OperationWatch& watch = watch_of(operation);
  if (std::exchange(device.last_resumed, watch.activity) != watch.activity) {
    const bool newest = watch.segment->end == next_tick();
    device.floor = stamp_at(newest ? watch.segment->first : next_tick());
  }
  watch.floor = watch.call != nullptr ? device.floor : std::max(device.floor, stamp_at(watch.segment->first));
}

void on_callback_begin(Operation& operation) { HostThread::current().acquire(watch_of(operation).knowledge); }

void on_callback_end(Operation& operation) { watch_of(operation).knowledge.join(HostThread::current().release()); }

void on_end(Operation& operation) {
  OperationWatch& watch = watch_of(operation);
  note_operation_ended(operation);
  if (watch.activity != nullptr) watch.activity->finished = true;
  watch.knowledge.clock.join(std::exchange(watch.acquired_from_others, {}));
  watch.knowledge.clock.raise(fact::stream(operation.stream->id), watch.sequence);
  watch.at_grid_barrier = watch.past_grid_barrier = {};
  // A call's ticks must not be settled while it may have more launches to come.
  if (watch.call == nullptr) watch.knowledge.settle();
  watch.call.reset();
  immortal<DeviceState>().retired_shadows.clear();
}

void on_wait(Operation& operation) { HostThread::current().acquire(watch_of(operation).knowledge); }

void on_block_prepare(Block& block) {
  if (block.watch == nullptr) block.watch = std::make_shared<BlockWatch>();
  watch_of(block).prepare(block);
}

void on_block_begin(Block& block) { watch_of(block).begin(); }
void on_block_turn(Block& block) { watch_of(block).take_turn(); }
void on_block_end(Block& block) { watch_of(block).end(); }

void on_block_barrier(Block& block, const Site& site) {
  watch_of(block).last_barrier = &site;
  watch_of(block).pass_block_barrier();
}

void on_warp_barrier(Block& block, unsigned warp, std::uint32_t members) {
  watch_of(block).pass_warp_barrier(warp, members);
}
void on_counted_barrier_reached(Lane& lane, unsigned id) { watch_of(lane).reach_counted_barrier(lane, id); }
void on_counted_barrier(Block& block, unsigned id, std::span<Lane* const> waiting) {
  watch_of(block).pass_counted_barrier(id, waiting);
}
void on_grid_barrier_reached(Block& block) { watch_of(block).reach_grid_barrier(); }
void on_grid_barrier_passed(Block& block) { watch_of(block).pass_grid_barrier(); }

// Every block moves to new ticks, so all the launch's earlier ones precede it.
void on_grid_barrier(Execution& execution) {
  OperationWatch& watch = watch_of(execution.operation);
  watch.segment = &reserve_ticks(*watch.activity, execution.launch.kernel, 0, execution.launch.grid.count(),
                                 ticks_shift(*execution.launch.kernel));
  watch.past_grid_barrier = watch.at_grid_barrier;
  watch.knowledge.settle(watch.activity, watch.segment->first);
  watch.horizon = watch.knowledge.horizon();
  watch.floor = stamp_at(watch.segment->first);
}

bool may_have_effects(const Lane& lane) { return !watch_of(lane).operation->probing; }

}  // namespace warpsan::emu::hooks
